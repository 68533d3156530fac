/** A URL without its credentials and query, either of which may be a secret. */
export function redactUrls(text: string): string {
  return text
    .replace(/(\bhttps?:\/\/)[^\s/]*@|(:\/\/)[^\s/:@]*:[^\s/]*@/gi, '$1$2')
    .replace(/(:\/\/[^\s?'"]{1,2000})\?[^\s'"]+/g, '$1?…');
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || /^127\.\d+\.\d+\.\d+$/.test(hostname);
}
