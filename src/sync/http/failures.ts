import type { Response } from 'node-fetch';
import type { Limits } from '../../errors/limits.js';
import { type ErrorCode, messageOf, SkillfoldError, systemCode } from '../../errors/skillfold-error.js';
import { redactUrls } from '../../sources/spec.js';
import { formatBytes, plural } from '../../util/wording.js';

const PERMANENT_CAUSES = /^(?:ENOTFOUND|.*CERT.*|.*SSL.*|UNABLE_TO_.*|EPROTO)$/;

/** A failed request. `retry` is set if another attempt might succeed. */
export class HttpFailure extends SkillfoldError {
  constructor(
    code: ErrorCode,
    message: string,
    hint: string,
    /** `waitMs` is the delay that the server asked for, if any. */
    readonly retry?: { readonly waitMs?: number },
  ) {
    super(code, redactUrls(message), { hint });
  }
}

export function statusFailure(url: URL, { status, headers }: Response): HttpFailure {
  const answered = `${url.href} answered ${status}`;
  const waitMs = requestedWait(headers);
  if (status === 429 || (status === 403 && waitMs !== undefined)) {
    const when = waitMs === undefined ? 'later' : `in ${plural(Math.ceil(waitMs / 1000), 'second')}`;
    const hint = `Try again ${when}.${headers.has('x-ratelimit-remaining') ? ' Setting GITHUB_TOKEN raises the limit.' : ''}`;
    return new HttpFailure('RATE_LIMITED', `${answered}: too many requests (rate limit)`, hint, { waitMs });
  }
  if (status === 401 || status === 403 || status === 407) {
    return new HttpFailure(
      'ACCESS_DENIED',
      `${answered}: access denied`,
      'Check your token, and that you may read this source.',
    );
  }
  if (status === 404 || status === 410 || status === 422)
    return new HttpFailure('NOT_FOUND', `${answered}: not found`, 'Check the source.');
  return new HttpFailure(
    'NETWORK',
    answered,
    'The fault is on the server. Try again later.',
    status >= 500 ? { waitMs } : undefined,
  );
}

export function connectionFailure(url: URL, error: unknown): HttpFailure {
  const code = systemCode(error) ?? '';
  const isCut = /PREMATURE|ECONNRESET|Z_BUF_ERROR/.test(code);
  const reason = isCut ? 'the response was cut short' : messageOf(error).replace(/^.*reason: /, '') || code;
  const retry = PERMANENT_CAUSES.test(code) ? undefined : {};
  return new HttpFailure(
    'NETWORK',
    `${url.href}: ${reason}`,
    'Check the address, your connection and any proxy.',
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
  // GitHub advises waiting a minute when the response gives no reset time.
  return headers.get('x-ratelimit-remaining') === '0' ? 60_000 : undefined;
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
