import { basename, join, sep } from 'node:path';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { decodeText } from '../fs/decode.js';
import { isIgnoredBeside } from '../fs/git-ignore.js';
import type { Guard } from '../fs/guard.js';
import { isWithin, realPathOrUndefined } from '../fs/paths.js';
import type { Entry } from '../items/item.js';
import { SKILL_FILE } from '../items/kinds.js';
import { isOwnState } from '../items/layout.js';

// What must not reach a site, which anyone may read and which keeps every version.

const KEY_FILE =
  /\.(?:env|key|p12|pfx|ppk|jks|keystore|tfstate)$|^id_(?:rsa|dsa|ecdsa|ed25519)$|^(?:credentials|secrets?|service[-_]account.*|client_secret.*)\.(?:json|ya?ml|toml)$|(?:key|private).*\.pem$/i;
const KEYS: Readonly<Record<string, RegExp>> = {
  'a private key': /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/,
  'an AWS access key': /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/,
  'a GitHub or GitLab token': /\b(?:gh[pousr]_[A-Za-z\d]{30}|github_pat_\w{30}|glpat-[\w-]{20})/,
  'a Slack token': /\bxox[abprs]-\d[\w-]{10}/,
  'an API key':
    /\b(?:sk-(?:ant-|proj-)[\w-]{20}|sk-[A-Za-z\d]{32}|[sr]k_live_[A-Za-z\d]{16}|AIza[\w-]{35}|(?:npm|hf)_[A-Za-z\d]{32})/,
};

/** Why an item that was found in the folder is not one of its own. Undefined where it is. */
export function whyWithheld({ path }: Entry, folder: string, project: Guard): string | undefined {
  const real = realPathOrUndefined(path) ?? path;
  const top = realPathOrUndefined(folder) ?? folder;
  if (!isWithin(top, real) && !project.holds(real)) return `was not published, since it is a link to ${real}`;
  const isState = (way: string): boolean =>
    way.split(sep).some((name, at, names) => isOwnState(names[at - 1] ?? '', name));
  if (isState(real) && !isState(top)) return 'was not published, since it is a link to a synced copy or a backup';
  return isIgnoredBeside(join(folder, SKILL_FILE), path) ? 'was not published, since git ignores it' : undefined;
}

export function isKeyFile(path: string): boolean {
  return KEY_FILE.test(basename(path)) && !/example|sample|template/i.test(basename(path));
}

/** Documentation is full of sample keys, so these are named and not refused. The key itself is never printed. */
export function keysIn(path: string, bytes: Buffer): Diagnostic[] {
  const text = decodeText(bytes)?.text ?? '';
  return Object.entries(KEYS).flatMap(([kind, pattern]) => {
    const match = pattern.exec(text);
    if (!match) return [];
    return warningAt(path, {
      code: 'possible-key',
      message: `has what looks like ${kind}, and is published with it`,
      hint: 'If it is real, do not serve the site: remove the key, and publish to an empty folder.',
      line: text.slice(0, match.index).split('\n').length,
    });
  });
}
