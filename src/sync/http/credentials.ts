import { join } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { Guard } from '../../fs/guard.js';
import { isFile } from '../../fs/paths.js';
import { readText } from '../../fs/read-file.js';
import { isLoopback } from '../../util/urls.js';
import type { Workspace } from '../../workspace/workspace.js';

// Secrets come only from the user. Each is for one origin, and is looked up only for a source's own.

export interface Credential {
  readonly origin: string;
  /** The value of the Authorization header. */
  readonly header: string;
  /** Where the user gave it, for messages. */
  readonly place: string;
}

const VARIABLE = 'SKILLFOLD_CREDENTIALS';

export function credentialFor(url: string, workspace: Workspace): Credential | undefined {
  const address = new URL(url);
  return fromVariable(address, workspace) ?? fromSettings(address, workspace) ?? fromNetrc(address, workspace);
}

export function credentialOf(origin: string, place: string, secret: string, username?: string): Credential {
  if (username !== undefined)
    return { origin, place, header: `Basic ${Buffer.from(`${username}:${secret}`).toString('base64')}` };
  if (/^[\x21-\x7e]+$/.test(secret.trim())) return { origin, place, header: `Bearer ${secret.trim()}` };
  // An invalid header would be quoted, token and all, in the error.
  throw new SkillfoldError('ACCESS_DENIED', `the token in ${place} has a space or other stray character in it`, {
    hint: `Set ${place} again.`,
  });
}

/** What to do about a 401. */
export function loginHint(
  { origin, hostname }: URL,
  sent: Credential | undefined,
  { user, variables }: Workspace,
): string {
  if (sent) return `The secret from ${sent.place} was refused. Check it, and that you may read this source.`;
  const unset = Object.entries(user?.settings.credentials ?? {}).find(
    ([written, { tokenEnv }]) => isOrigin(written, origin) && !variables[tokenEnv],
  );
  if (unset) return `Your settings take its secret from ${unset[1].tokenEnv}, which is not set.`;
  return [
    'If it is behind a login, give yours in one of these ways:',
    `  in ~/.netrc: machine ${hostname} login USER password PASSWORD`,
    `  in ~/.skills/registry.yaml: credentials: {"${origin}": {tokenEnv: MY_TOKEN}}`,
    `  in CI: ${VARIABLE}="${origin}=TOKEN", or "${origin}=USER:PASSWORD"`,
  ].join('\n');
}

function fromVariable({ origin }: URL, { variables }: Workspace): Credential | undefined {
  for (const entry of variables[VARIABLE]?.trim().split(/\s+(?=https?:\/\/)/) ?? []) {
    const [, written = '', username, secret = ''] = /^([^=]+)=(?:([^:]*):)?(.+)$/s.exec(entry) ?? [];
    if (isOrigin(written, origin)) return credentialOf(origin, VARIABLE, secret, username);
  }
  return undefined;
}

function fromSettings({ origin }: URL, { user, variables }: Workspace): Credential | undefined {
  const [, entry] =
    Object.entries(user?.settings.credentials ?? {}).find(([written]) => isOrigin(written, origin)) ?? [];
  const secret = entry && variables[entry.tokenEnv];
  return entry && secret ? credentialOf(origin, entry.tokenEnv, secret, entry.username) : undefined;
}

/** A bare host means https. */
function isOrigin(written: string, origin: string): boolean {
  const url = written.includes('://') ? written : `https://${written}`;
  return URL.canParse(url) && new URL(url).origin === origin;
}

/** The file knows no schemes, so its passwords travel only encrypted, or within this machine. */
function fromNetrc(url: URL, { home, variables }: Workspace): Credential | undefined {
  const path = [variables.NETRC, join(home, '.netrc'), join(home, '_netrc')].find((file) => file && isFile(file));
  if (path === undefined || (url.protocol !== 'https:' && !isLoopback(url))) return undefined;
  const machines = parseNetrc(readText(path, Guard.trusting()).text).filter((entry) => entry.has('password'));
  const [entry] = [url.host, url.hostname].flatMap((host) =>
    machines.filter((one) => one.get('machine')?.toLowerCase() === host),
  );
  return entry && credentialOf(url.origin, path, entry.get('password') ?? '', entry.get('login') ?? '');
}

/** The `default` entry gets no machine, since a project could have it sent anywhere. */
function parseNetrc(text: string): Map<string, string>[] {
  const plain = text.replace(/^[ \t]*macdef\b.*(?:\n.+)*/gm, '').replace(/^[ \t]*#.*/gm, '');
  const words = (plain.match(/"(?:[^"\\\n]|\\.)*"|\S+/g) ?? []).map((word) =>
    /^".*"$/.test(word) ? word.slice(1, -1).replace(/\\(.)/g, '$1') : word,
  );
  const entries: Map<string, string>[] = [];
  for (let at = 0; at < words.length; at++) {
    const key = words[at] ?? '';
    if (key === 'machine' || key === 'default') entries.push(new Map());
    if (['machine', 'login', 'password', 'account'].includes(key)) entries.at(-1)?.set(key, words[++at] ?? '');
  }
  return entries;
}
