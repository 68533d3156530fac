const XML_ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Safe as XML or HTML text, and inside a double-quoted attribute. */
export function escapeXml(text: string): string {
  return text.replace(/[&<>"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, (mark) => XML_ENTITIES[mark] ?? '\ufffd');
}

/** Shows control characters as symbols, so that no file can move the cursor or retitle a terminal. */
export function escapeTerminal(text: string): string {
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : '\ufffd';
  });
}

/** Quotes one word for a POSIX shell, if it needs quoting. */
export function quoteShell(word: string): string {
  return /^[\w@%+=:,./\xc0-\u1fff\u3040-\ud7ff-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
