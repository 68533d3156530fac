import { createHash } from 'node:crypto';
import { closeSync, createReadStream, openSync, rmSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { type Limits, limitExceeded } from '../../errors/limits.js';
import { SkillfoldError, systemCode } from '../../errors/skillfold-error.js';
import { sha256 } from '../../util/sha256.js';
import { redactUrls } from '../../util/urls.js';
import type { SyncState, Validator } from '../store/state.js';
import type { Store } from '../store/store.js';
import type { HttpClient, Reply, Request } from './client.js';
import { decompress } from './decompress.js';
import { connectionFailure, HttpFailure } from './failures.js';

export interface Fetched {
  readonly bytes: Buffer;
  /** After redirects. */
  readonly url: string;
}

const COMPRESSED = { 'accept-encoding': 'gzip' };

/** The three ways to download: conditionally, into memory, and into a file. */
export class Downloader {
  private known: Promise<Map<string, Validator>> | undefined;
  private readonly newValidators = new Map<string, Validator>();

  constructor(
    private readonly client: HttpClient,
    private readonly store: Store,
    private readonly state: SyncState,
    private readonly limits: Limits,
    private readonly ignoresEtags: boolean,
  ) {}

  /**
   * Fetches a small document with a conditional GET. Its content and ETag are saved only if `accept` does not throw.
   */
  async revalidate<Result>(request: Request, accept: (fetched: Fetched) => Result): Promise<Result> {
    this.known ??= this.state.validators();
    const key = sha256(request.url);
    const validator = (await this.known).get(key);
    // Send the ETag only if the stored content is intact, since a 304 would otherwise leave us with no content.
    const stored = validator && !this.ignoresEtags ? this.store.get(validator.sha256) : undefined;
    const condition = validator && stored ? { 'if-none-match': validator.etag } : undefined;

    return this.client.get(
      { ...request, headers: { ...COMPRESSED, ...request.headers, ...condition } },
      async (reply) => {
        const bytes = await this.readBody(reply, stored);
        const result = accept({ bytes, url: reply.url });
        const [digest, etag] = [this.store.put(bytes), reply.headers.get('etag')];
        if (reply.status === 200 && etag && (etag !== validator?.etag || digest !== validator.sha256)) {
          this.newValidators.set(key, { etag, sha256: digest });
        }
        return result;
      },
    );
  }

  bytes(request: Request): Promise<Buffer> {
    return this.client.get({ ...request, headers: COMPRESSED }, (reply) => this.readBody(reply));
  }

  lastModified(request: Request): Promise<number | undefined> {
    return this.client.get({ ...request, headers: COMPRESSED }, async (reply) => {
      await this.readBody(reply);
      return Date.parse(reply.headers.get('last-modified') ?? '') || undefined;
    });
  }

  /** For archives, which may not fit in memory. The file is gone once `use` has finished. */
  async withFile<Result>(
    request: Request,
    use: (file: string, digest: string) => Promise<Result>,
    expected?: string,
  ): Promise<Result> {
    const [file, decoded] = [this.store.scratchPath(), this.store.scratchPath()];
    try {
      const { reply, digest } = await this.client.get(request, async (reply) => ({
        reply,
        digest: await this.save(reply, file),
      }));
      // Some servers gzip an archive unasked, and others only say so of a .tar.gz. The digest tells which.
      const encoding = reply.headers.get('content-encoding') ?? '';
      if (!/gzip|^br$|^deflate$/i.test(encoding) || digest === expected) return await use(file, digest);
      const body = pipeline(
        createReadStream(file),
        encoding === 'br' ? createBrotliDecompress() : createUnzip(),
        () => {},
      );
      const decodedDigest = await this.save({ ...reply, body }, decoded).catch((error) => {
        if (error instanceof SkillfoldError) throw error;
      });
      return await (decodedDigest === undefined ? use(file, digest) : use(decoded, decodedDigest));
    } finally {
      for (const path of [file, decoded]) rmSync(path, { force: true });
    }
  }

  /** Call this only after the content for these ETags is in the store. */
  saveEtags(): Promise<void> {
    return this.state.saveValidators(this.newValidators);
  }

  private async readBody(reply: Reply, stored?: Buffer): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for await (const chunk of this.capped(reply, 'fileBytes')) chunks.push(chunk);
    if (reply.status === 304) return stored ?? unaskedNotModified(reply);
    try {
      return decompress(Buffer.concat(chunks), reply.headers.get('content-encoding'), this.limits.fileBytes);
    } catch (error) {
      if (systemCode(error) === 'ERR_BUFFER_TOO_LARGE') throw this.tooLarge(reply, 'fileBytes');
      throw connectionFailure(new URL(reply.url), error);
    }
  }

  private async save(reply: Reply, file: string): Promise<string> {
    if (reply.status === 304) unaskedNotModified(reply);
    const hash = createHash('sha256');
    const descriptor = openSync(file, 'w');
    try {
      for await (const chunk of this.capped(reply, 'sourceBytes')) {
        hash.update(chunk);
        writeFileSync(descriptor, chunk);
      }
    } finally {
      closeSync(descriptor);
    }
    return hash.digest('hex');
  }

  private async *capped(reply: Reply, limit: 'fileBytes' | 'sourceBytes'): AsyncGenerator<Buffer> {
    if (reply.status === 200 && Number(reply.headers.get('content-length')) > this.limits[limit])
      throw this.tooLarge(reply, limit);
    let size = 0;
    for await (const chunk of reply.body) {
      size += chunk.length;
      if (size > this.limits[limit]) throw this.tooLarge(reply, limit);
      yield chunk;
    }
  }

  private tooLarge({ url }: Reply, limit: 'fileBytes' | 'sourceBytes'): SkillfoldError {
    return limitExceeded(redactUrls(url), 'the download', limit, this.limits);
  }
}

function unaskedNotModified({ url }: Reply): never {
  throw new HttpFailure(
    'NETWORK',
    `${url} answered 304 to a request with no ETag`,
    'A cache on the way is at fault. Try again later.',
  );
}

/** Rejects an HTML response, since gateways often answer with a login page and status 200. */
export function refuseWebPage({ bytes, url }: Fetched, expected: string): void {
  if (
    !/^(?:\s|<\?xml[^>]*>|<!--[^>]*-->)*<(?:!doctype html|html|head|body|form|title|meta|script)\b/i.test(
      bytes.toString('utf8', 0, 512),
    )
  )
    return;
  throw new SkillfoldError('INVALID_SOURCE', `${redactUrls(url)} is an HTML page, not ${expected}`, {
    hint: 'It may be a login page. Get past the login or proxy, or use the address of the raw file.',
  });
}
