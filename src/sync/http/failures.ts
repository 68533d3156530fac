import type { Response } from 'node-fetch';
import type { Limits } from '../../errors/limits.js';
import { type ErrorCode, messageOf, SkillfoldError, systemCode } from '../../errors/skillfold-error.js';
import { redactUrls } from '../../util/urls.js';
import { formatBytes, plural } from '../../util/wording.js';

const PERMANENT_CAUSES = /^(?:ENOTFOUND|.*CERT.*|.*SSL.*|UNABLE_TO_.*|EPROTO)$/;

/** A failed request. `retry` is set if another attempt might succeed. */
export class HttpFailure extends SkillfoldError {
  constructor(
    code: ErrorCode,
    message: string,
    hint: string,
    /** `waitMs` is the delay that the server asked for, if any. `isBusy` says that fewer requests may do. */
    readonly retry?: { readonly waitMs?: number; readonly isBusy?: boolean },
    readonly status?: number,
  ) {
    super(code, redactUrls(message), { hint });
  }
}

interface Circumstances {
  /** The server's own words. */
  readonly reason?: string;
  readonly isGithub?: boolean;
  readonly hasLogin: boolean;
  readonly loginHint?: string;
}

/** GitHub advises this wait when its answer gives no other. */
const GITHUB_WAIT_MS = 60_000;

export function statusFailure(
  url: URL,
  { status, headers }: Response,
  { reason, isGithub, hasLogin, loginHint }: Circumstances,
): HttpFailure {
  const failure = (code: ErrorCode, problem: string, hint: string, retry?: HttpFailure['retry']): HttpFailure =>
    new HttpFailure(
      code,
      `${url.href} answered ${status}${problem && `: ${problem}`}${reason ? ` (${reason})` : ''}`,
      hint,
      retry,
      status,
    );
  const asked = requestedWait(headers);
  if (status === 429 || (status === 403 && (asked !== undefined || /rate limit|abuse/i.test(reason ?? '')))) {
    const waitMs = asked ?? (isGithub ? GITHUB_WAIT_MS : undefined);
    const when = waitMs === undefined ? 'later' : `in ${plural(Math.ceil(waitMs / 1000), 'second')}`;
    const isAnonymous = headers.has('x-ratelimit-remaining') && !hasLogin;
    return failure(
      'RATE_LIMITED',
      'too many requests (rate limit)',
      `Try again ${when}.${isAnonymous ? ' Setting GITHUB_TOKEN raises the limit.' : ''}`,
      { waitMs, isBusy: true },
    );
  }
  if (status === 407)
    return failure(
      'ACCESS_DENIED',
      'the proxy wants a login',
      'Put it in HTTPS_PROXY, as http://USER:PASSWORD@HOST:PORT.',
    );
  if (status === 401 || status === 403) {
    const sso = /url=(https:\S+)/.exec(headers.get('x-github-sso') ?? '')?.[1];
    return failure(
      'ACCESS_DENIED',
      'access denied',
      sso
        ? `Authorise the token for single sign-on at ${sso}`
        : (loginHint ?? 'A login is sent only to the origin of the source. Tell its owner.'),
    );
  }
  if (status === 404 || status === 410 || status === 422) return failure('NOT_FOUND', 'not found', 'Check the source.');
  if (status === 409 && isGithub)
    return failure('EMPTY_SOURCE', 'the repository is empty', 'Push a commit to it first.');
  if (status === 451) return failure('ACCESS_DENIED', 'blocked for legal reasons', 'Use another source.');
  if (status < 500) return failure('NETWORK', '', 'The server refused the request. Check the address.');
  return failure('NETWORK', '', 'The fault is on the server. Try again later.', {
    waitMs: asked,
    isBusy: status === 503,
  });
}

export function connectionFailure(url: URL, error: unknown): HttpFailure {
  const code = systemCode(error) ?? '';
  const isCut = /PREMATURE|ECONNRESET|Z_BUF_ERROR/.test(code);
  const reason = isCut ? 'the response was cut short' : messageOf(error).replace(/^.*reason: /, '') || code;
  const retry = PERMANENT_CAUSES.test(code) ? undefined : {};
  return new HttpFailure(
    'NETWORK',
    `${url.href}: ${reason}`,
    /CERT|UNABLE_TO_/.test(code)
      ? "If your company has its own certificate authority, name that one's file in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE."
      : 'Check the address, your connection and any proxy.',
    retry,
  );
}

export function silenceFailure(url: string, seconds: number): HttpFailure {
  const message = `${url} stalled: it sent nothing for ${plural(seconds, 'second')} (limits.silenceSeconds)`;
  return new HttpFailure('NETWORK', message, 'Try again, or raise that limit in registry.yaml.');
}

function requestedWait(headers: Response['headers']): number | undefined {
  const after = headers.get('retry-after');
  const reset =
    headers.get('x-ratelimit-remaining') === '0'
      ? Number(headers.get('x-ratelimit-reset') ?? Number.NaN) * 1000
      : Number.NaN;
  const until = after === null ? reset : /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after);
  if (!Number.isNaN(until)) return Math.max(0, until - Date.now());
  return headers.get('x-ratelimit-remaining') === '0' ? GITHUB_WAIT_MS : undefined;
}

/** A server may always take this many times the silence that it is allowed. Past that, it has to keep a pace. */
const GRACE_SILENCES = 10;
const MIN_BYTES_PER_SECOND = 4096;

/** For a server that is never silent, but would never finish. Undefined while its pace will do. */
export function slownessFailure(
  url: string,
  startedAt: number,
  bytes: number,
  { silenceSeconds }: Limits,
): HttpFailure | undefined {
  const seconds = (Date.now() - startedAt) / 1000;
  if (seconds <= silenceSeconds * GRACE_SILENCES + bytes / MIN_BYTES_PER_SECOND) return undefined;
  const message = `${url} is too slow: it sent ${formatBytes(bytes)} in ${plural(Math.round(seconds), 'second')} (limits.silenceSeconds)`;
  return new HttpFailure('NETWORK', message, 'Try again, or raise that limit in registry.yaml.');
}
