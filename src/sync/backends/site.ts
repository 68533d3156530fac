import { limitExceeded } from '../../errors/limits.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { compileFilter } from '../../items/filter.js';
import { asciiName } from '../../items/flat-copy.js';
import type { Pin } from '../../sources/lock.js';
import { redactUrls, type SourceSpec } from '../../sources/spec.js';
import { unique } from '../../util/collections.js';
import { listSome } from '../../util/wording.js';
import { UnexpectedWebPage } from '../http/downloader.js';
import { ArtifactDownloads } from './artifacts.js';
import type { Backend, BackendOptions } from './backend.js';
import { INDEX_PATH, LEGACY_INDEX_PATH, parseIndex, type SiteIndex } from './site-index.js';

/** A site with a well-known index, of version 0.2 or 0.1. */
export function siteBackend({ url }: SourceSpec & { type: 'site' }, options: BackendOptions): Backend {
  const artifacts = new ArtifactDownloads(url, options);
  const { config } = options;

  async function latest(): Promise<Pin> {
    const { index, listings, skipped } = await findIndex(url, artifacts, options);
    if (skipped.length > 0) {
      const message = `${config.name}: skipped entries of unknown types: ${listSome(skipped, 5)}`;
      options.warn({ severity: 'warning', code: 'unknown-entry-type', message });
    }
    // A name in another script stands in the index in its ASCII form.
    const spelled = (patterns: readonly string[] = []): string[] =>
      patterns.flatMap((pattern) => (/^[^*:]*$/.test(pattern) ? [pattern, asciiName(pattern)] : pattern));
    const isWanted = compileFilter({ only: spelled(config.only), exclude: spelled(config.exclude) });
    const wanted = listings.filter(({ name }) =>
      isWanted({ name, plugin: config.name, formerPlugin: config.name, aliases: [] }),
    );
    if (wanted.length > options.limits.sourceFiles)
      throw limitExceeded(config.name, 'the number of files', 'sourceFiles', options.limits);
    // Without digests, an unchanged index says nothing about the files, so each is asked for.
    const pins = wanted.map(({ path, type, url, sha256 }) =>
      sha256 ? { path, type, url, sha256 } : artifacts.pinFile(url, path),
    );
    return { index, artifacts: await Promise.all(pins) };
  }

  return { latest, fetch: (pin) => artifacts.fetch(pin) };
}

async function findIndex(
  url: string,
  artifacts: ArtifactDownloads,
  options: BackendOptions,
): Promise<SiteIndex & { index: string }> {
  const places = indexPlaces(url);
  const last = options.refresh ? undefined : places.find((place) => place === options.locked?.index);
  let firstFault: SkillfoldError | undefined;
  for (const index of unique([...(last ? [last] : []), ...places])) {
    try {
      return { index, ...(await options.downloader.revalidate(artifacts.request(index), parseIndex)) };
    } catch (error) {
      if (!(error instanceof SkillfoldError)) throw error;
      // Some hosts answer for a missing file with their home page, or with 403.
      const mayBeAbsent = error.code === 'ACCESS_DENIED' || error instanceof UnexpectedWebPage;
      if (error.code !== 'NOT_FOUND' && (!mayBeAbsent || index === last)) throw error;
      if (mayBeAbsent) firstFault ??= error;
    }
  }
  throw (
    firstFault ??
    new SkillfoldError('NOT_FOUND', `${redactUrls(url)} has no index of skills (404)`, {
      hint: `A site serves ${INDEX_PATH}. For a git repository, put git+ before the URL.`,
    })
  );
}

function indexPlaces(url: string): string[] {
  const { origin, pathname } = new URL(url);
  if (pathname.endsWith('.json')) return [url];
  const folder = origin + pathname.replace(/\/?$/, '/');
  if (pathname.includes('/.well-known/')) return [`${folder}index.json`];
  return [folder + INDEX_PATH, folder + LEGACY_INDEX_PATH];
}
