import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import fetch, { type Response } from 'node-fetch';
import pLimit from 'p-limit';
import type { Limits } from '../../errors/limits.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { version } from '../../util/build-info.js';
import { sum } from '../../util/collections.js';
import { startTimer } from '../../util/deadline.js';
import { debug } from '../../util/debug.js';
import { oneLine, shorten } from '../../util/wording.js';
import { Agents } from './agents.js';
import type { Credential } from './credentials.js';
import { decompress } from './decompress.js';
import { connectionFailure, HttpFailure, silenceFailure, slownessFailure, statusFailure } from './failures.js';
import { Throttle } from './throttle.js';
import { checkTransport, type TransportPolicy, unusableUrl } from './transport.js';

export interface Request {
  readonly url: string;
  readonly policy: TransportPolicy;
  readonly signal: AbortSignal;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent to its own origin, until a redirect leaves that. */
  readonly credential?: Credential;
  /** What to do when an address wants a login. */
  readonly loginHint?: (url: URL) => string | undefined;
  /** GitHub asks for one request at a time, and for a minute's rest after any rate limit. */
  readonly isGithub?: boolean;
}

export interface Reply {
  /** After redirects. */
  readonly url: string;
  readonly status: number;
  readonly headers: Response['headers'];
  /** As sent: not decompressed. */
  readonly body: AsyncIterable<Buffer>;
}

export interface Traffic {
  requests: number;
  bytes: number;
}

const MAX_CONNECTIONS = 8;
const BACKOFF_MS = [250, 750];
const MAX_WAIT_MS = 5000;
const REDIRECTS: ReadonlySet<number> = new Set([301, 302, 303, 307, 308]);

/** Sends GET requests, adding what node-fetch lacks: an idle timeout, checked redirects, retries and proxies. */
export class HttpClient {
  private readonly agents = new Agents();
  private readonly paces = new Map<string, Throttle>();
  private readonly limitConcurrency = pLimit(MAX_CONNECTIONS);

  constructor(
    private readonly limits: Limits,
    private readonly traffic: Traffic,
  ) {}

  /** `consume` gets a 200 or a 304, and is called again if the body breaks off. */
  get<Result>(request: Request, consume: (reply: Reply) => Promise<Result>): Promise<Result> {
    setMaxListeners(0, request.signal);
    const { origin } = parseUrl(request.url);
    const pace = this.paces.get(origin) ?? new Throttle();
    this.paces.set(origin, pace);
    return this.limitConcurrency(async () => {
      for (let attempt = 0, { successes } = pace; ; attempt++) {
        try {
          return await this.attempt(request, pace, consume);
        } catch (error) {
          // A server that answers others meanwhile is only busy, so that try does not count.
          if (error instanceof HttpFailure && error.retry?.isBusy) {
            pace.slowDown();
            if (pace.successes > successes) [attempt, successes] = [0, pace.successes];
          }
          const backoff = BACKOFF_MS[attempt];
          const retry = error instanceof HttpFailure ? error.retry : undefined;
          // If the server asks for a longer wait, give up; the error tells the user when to retry.
          if (!retry || backoff === undefined || (retry.waitMs ?? 0) > MAX_WAIT_MS) throw error;
          await sleep(Math.max(retry.waitMs ?? 0, backoff), undefined, { signal: request.signal }).catch(() =>
            request.signal.throwIfAborted(),
          );
        }
      }
    });
  }

  close(): Promise<void> {
    return this.agents.close();
  }

  private async attempt<Result>(
    request: Request,
    pace: Throttle,
    consume: (reply: Reply) => Promise<Result>,
  ): Promise<Result> {
    await pace.wait();
    const endTurn = request.isGithub ? await pace.takeTurn() : undefined;
    try {
      const result = await this.send(request, pace, (reply) => {
        endTurn?.();
        return consume(reply);
      });
      pace.successes++;
      return result;
    } catch (error) {
      if (error instanceof HttpFailure && error.code === 'RATE_LIMITED' && (error.retry?.waitMs ?? 0) > MAX_WAIT_MS)
        pace.refusal = error;
      throw error;
    } finally {
      endTurn?.();
    }
  }

  private async send<Result>(
    request: Request,
    pace: Throttle,
    consume: (reply: Reply) => Promise<Result>,
  ): Promise<Result> {
    if (pace.refusal) throw pace.refusal;
    request.signal.throwIfAborted();
    const stop = new AbortController();
    const abort = (): void => stop.abort(request.signal.reason);
    const { silenceSeconds } = this.limits;
    const silence = startTimer(silenceSeconds * 1000, () => stop.abort(silenceFailure(request.url, silenceSeconds)));
    request.signal.addEventListener('abort', abort);
    try {
      return await consume(await this.follow(request, stop.signal, silence));
    } catch (error) {
      const cause = stop.signal.aborted ? stop.signal.reason : error;
      stop.abort();
      throw cause;
    } finally {
      clearTimeout(silence);
      request.signal.removeEventListener('abort', abort);
    }
  }

  private async follow(request: Request, signal: AbortSignal, silence: NodeJS.Timeout): Promise<Reply> {
    let url = parseUrl(request.url);
    let { credential } = request;
    for (let hops = 0; hops <= this.limits.redirects; hops++) {
      checkTransport(url, request.policy);
      if (credential?.origin !== url.origin) credential = undefined;
      const headers = {
        'user-agent': `skillfold/${version}`,
        connection: 'keep-alive',
        ...request.headers,
        ...(credential && { authorization: credential.header }),
      };
      const agent = await this.agents.for(url);
      this.traffic.requests++;
      const response = await fetch(url, { headers, agent, signal, redirect: 'manual', compress: false }).catch(
        (error) => {
          throw connectionFailure(url, error);
        },
      );
      silence.refresh();
      const { status } = response;
      debug('GET %s%s: %d', url.origin, url.pathname, status);
      if (status === 200 || status === 304) {
        return { url: url.href, status, headers: response.headers, body: this.read(url, response, silence) };
      }
      const location = response.headers.get('location');
      if (!REDIRECTS.has(status) || location === null) {
        const reason = request.isGithub ? await explanationIn(response, credential) : undefined;
        response.body?.on('error', () => {}).resume();
        throw statusFailure(url, response, {
          reason,
          isGithub: request.isGithub,
          hasLogin: credential !== undefined,
          loginHint: request.loginHint?.(url),
        });
      }
      response.body?.on('error', () => {}).resume();
      url = parseUrl(location, url);
    }
    const message = `${request.url} redirects more than ${this.limits.redirects} times (limits.redirects)`;
    throw new HttpFailure('LIMIT_EXCEEDED', message, 'That is usually a redirect loop on the server.');
  }

  private async *read(url: URL, { body }: Response, silence: NodeJS.Timeout): AsyncGenerator<Buffer> {
    const startedAt = Date.now();
    let bytes = 0;
    try {
      for await (const chunk of (body ?? []) as AsyncIterable<Buffer>) {
        silence.refresh();
        this.traffic.bytes += chunk.length;
        bytes += chunk.length;
        const failure = slownessFailure(url.href, startedAt, bytes, this.limits);
        if (failure) throw failure;
        yield chunk;
      }
    } catch (error) {
      throw error instanceof SkillfoldError ? error : connectionFailure(url, error);
    }
  }
}

function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username !== '' || url.password !== '') throw unusableUrl(text);
  return url;
}

const MAX_ERROR_BYTES = 8192;

/** GitHub says in a `message` why it refuses. */
async function explanationIn({ body, headers }: Response, sent: Credential | undefined): Promise<string | undefined> {
  try {
    const chunks: Buffer[] = [];
    for await (const chunk of (body ?? []) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if (sum(chunks.map(({ length }) => length)) > MAX_ERROR_BYTES) break;
    }
    const { message } = JSON.parse(
      decompress(Buffer.concat(chunks), headers.get('content-encoding'), MAX_ERROR_BYTES).toString(),
    );
    const secret = sent?.header.replace(/^\w+ /, '');
    return shorten(oneLine(secret ? message.replaceAll(secret, '…') : message), 300);
  } catch {
    return undefined;
  }
}
