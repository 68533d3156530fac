import { unique } from '../../core/collections.js';
import { SkillfoldError } from '../../core/errors.js';
import { listSome } from '../../core/wording.js';
import type { Pin } from '../../project/lock.js';
import { redactUrls } from '../../project/source-spec.js';
import { compileFilter } from '../../registry/item-filter.js';
import { Artifacts } from './artifacts.js';
import { INDEX_PATH, LEGACY_INDEX_PATH, parseIndex, type SiteIndex } from './site-index.js';
import type { Source, SourceContext } from './source.js';

/** A site with a well-known index, of version 0.2 or 0.1. */
export function siteSource(url: string, context: SourceContext): Source {
  const artifacts = new Artifacts(url, context);
  const { config } = context;

  async function latest(): Promise<Pin> {
    const { index, listings, skipped } = await findIndex(url, artifacts, context);
    if (skipped.length > 0) {
      const message = `${config.name}: skipped entries of unknown types: ${listSome(skipped, 5)}`;
      context.warn({ severity: 'warning', code: 'unknown-entry-type', message });
    }
    const isWanted = compileFilter(config);
    const wanted = listings.filter(({ name }) => isWanted({ id: `${config.name}:${name}`, name, alias: null }));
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
  artifacts: Artifacts,
  context: SourceContext,
): Promise<SiteIndex & { index: string }> {
  const places = indexPlaces(url);
  const last = context.refresh ? undefined : places.find((place) => place === context.locked?.index);
  let firstFault: SkillfoldError | undefined;
  for (const index of unique([...(last ? [last] : []), ...places])) {
    try {
      return { index, ...(await context.downloader.revalidate(artifacts.request(index), parseIndex)) };
    } catch (error) {
      if (!(error instanceof SkillfoldError)) throw error;
      // Some hosts answer for a missing file with their home page, or with 403.
      const mayBeAbsent = error.code === 'ACCESS_DENIED' || error.message.includes('an HTML page');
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
