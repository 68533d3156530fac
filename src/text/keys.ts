export const KEY_PATTERNS: Readonly<Record<string, RegExp>> = {
  'a private key': /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/,
  'an AWS access key': /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/,
  'a GitHub or GitLab token': /\b(?:gh[pousr]_[A-Za-z\d]{30}|github_pat_\w{30}|glpat-[\w-]{20})/,
  'a Slack token': /\bxox[abprs]-\d[\w-]{10}/,
  'an API key':
    /\b(?:sk-(?:ant-|proj-)[\w-]{20}|sk-[A-Za-z\d]{32}|[sr]k_live_[A-Za-z\d]{16}|AIza[\w-]{35}|(?:npm|hf)_[A-Za-z\d]{32})/,
};

const WHOLE_KEYS = Object.values(KEY_PATTERNS).map(({ source }) => new RegExp(`(?:${source})[\\w-]*`, 'g'));
const LABELLED_SECRET = /((?:bearer|token|key|secret|password)["']?[ =:]{1,3}["']?)([\w+/.-]{16,})/gi;
const SHOWN_CHARACTERS = 8;

/** Text in which no key is whole. */
export function maskKeys(text: string): string {
  return maskKnownKeys(text).replace(LABELLED_SECRET, (whole, label, value) =>
    /\d/.test(value) ? `${label}${value.slice(0, 4)}…` : whole,
  );
}

export function maskKnownKeys(text: string): string {
  return WHOLE_KEYS.reduce(
    (rest, pattern) => rest.replace(pattern, (key) => `${key.slice(0, SHOWN_CHARACTERS)}…`),
    text,
  );
}

/** In a command line or an address, a long run of mixed letters and digits is usually a secret. */
export function maskRandomWords(text: string): string {
  return text.replace(/[A-Za-z\d]{12,}/g, (word) =>
    [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(word)) ? `${word.slice(0, 4)}…` : word,
  );
}
