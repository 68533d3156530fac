import { SkillfoldError } from '../../errors/skillfold-error.js';
import { isLoopback, redactUrls } from '../../util/urls.js';

const ENCRYPTED: ReadonlySet<string> = new Set(['https:', 'ssh:']);
const UNENCRYPTED: ReadonlySet<string> = new Set(['http:', 'git:']);

/** Where one source may send its requests. */
export interface TransportPolicy {
  readonly allowHttp: boolean;
  /** Whether the source is on a loopback address. Only such a source may reach loopback URLs without encryption. */
  readonly isLocal: boolean;
}

export function transportRulesFor(origin: string, allowHttp = false): TransportPolicy {
  return { allowHttp, isLocal: URL.canParse(origin) && isLoopback(new URL(origin)) };
}

/** Call this for every request and redirect, since a redirect or an index can name any URL. */
export function checkTransport(url: URL, { allowHttp, isLocal }: TransportPolicy): void {
  if (ENCRYPTED.has(url.protocol) || (UNENCRYPTED.has(url.protocol) && (allowHttp || (isLocal && isLoopback(url)))))
    return;
  if (!UNENCRYPTED.has(url.protocol)) throw unusableUrl(url);
  throw new SkillfoldError('INVALID_SOURCE', `${redactUrls(url.href)} is not encrypted`, {
    hint: 'Use https. On a network that you trust, add the source with --allow-http, or set allowHttp: true on it.',
  });
}

export function unusableUrl(url: URL | string): SkillfoldError {
  const shown = redactUrls(String(url)).slice(0, 200);
  return new SkillfoldError('INVALID_SOURCE', `${shown} is not a plain http or https URL`, {
    hint: 'Tell the owner of the source.',
  });
}
