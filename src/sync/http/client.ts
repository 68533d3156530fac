import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import fetch, { type Response } from 'node-fetch';
import pLimit from 'p-limit';
import type { Limits } from '../../errors/limits.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { version } from '../../util/build-info.js';
import { startTimer } from '../../util/deadline.js';
import { Agents } from './agents.js';
import { connectionFailure, HttpFailure, silenceFailure, slownessFailure, statusFailure } from './failures.js';
import { checkTransport, type TransportPolicy, unusableUrl } from './policy.js';

export interface Request {
  readonly url: string;
  readonly policy: TransportPolicy;
  readonly signal: AbortSignal;
  readonly headers?: Readonly<Record<string, string>>;
  /** Sent with the first request only, and never after a redirect. */
  readonly token?: string;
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
  private readonly limitConcurrency = pLimit(MAX_CONNECTIONS);

  constructor(
    private readonly limits: Limits,
    private readonly traffic: Traffic,
  ) {}

  /** `consume` gets a 200 or a 304, and is called again if the body breaks off. */
  get<Result>(request: Request, consume: (reply: Reply) => Promise<Result>): Promise<Result> {
    setMaxListeners(0, request.signal);
    return this.limitConcurrency(async () => {
      for (let attempt = 0; ; attempt++) {
        try {
          return await this.attempt(request, consume);
        } catch (error) {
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

  private async attempt<Result>(request: Request, consume: (reply: Reply) => Promise<Result>): Promise<Result> {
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
    for (let hops = 0; hops <= this.limits.redirects; hops++) {
      checkTransport(url, request.policy);
      const authorization =
        request.token !== undefined && hops === 0 ? { authorization: `Bearer ${request.token}` } : undefined;
      const headers = {
        'user-agent': `skillfold/${version}`,
        connection: 'keep-alive',
        ...request.headers,
        ...authorization,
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
      if (status === 200 || status === 304) {
        return { url: url.href, status, headers: response.headers, body: this.read(url, response, silence) };
      }
      response.body?.on('error', () => {}).resume();
      const location = response.headers.get('location');
      if (!REDIRECTS.has(status) || location === null) throw statusFailure(url, response);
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
