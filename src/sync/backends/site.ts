import { limitExceeded } from '../../errors/limits.js';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { withDeclaredRemotely } from '../../items/declared-items.js';
import type { Named } from '../../items/filter.js';
import { compileFilter } from '../../items/filter.js';
import { asciiName } from '../../items/flat-copy.js';
import { SITE_NAMESPACE, signerOf } from '../../signatures/verify.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Artifact, Pin } from '../../sources/lock.js';
import type { SourceSpec } from '../../sources/spec.js';
import { once, unique } from '../../util/collections.js';
import { redactUrls } from '../../util/urls.js';
import { listSome } from '../../util/wording.js';
import { commandForTier } from '../../workspace/scope-commands.js';
import { ArtifactDownloads } from './artifacts.js';
import type { Backend, BackendOptions, Signature } from './backend.js';
import type { Listing } from './site-index.js';
import { INDEX_PATH, LEGACY_INDEX_PATH, parseIndex, publishedUrl, type SiteIndex } from './site-index.js';

/** A site with a well-known index, of version 0.2 or 0.1. */
export function siteBackend({ url, ref: ownRef }: SourceSpec & { type: 'site' }, options: BackendOptions): Backend {
  const artifacts = new ArtifactDownloads(url, options);
  const { config, store } = options;
  const mainIndex = once(() => findIndex(url, artifacts, options));
  const unchosen: string[] = [];
  const pinOf = async ({ path, type, url, sha256 }: Listing): Promise<Artifact> =>
    // Without digests, an unchanged index says nothing about the files, so each is asked for.
    sha256 ? { path, type, url, sha256 } : artifacts.pinFile(url, path);
  const download = async (listing: Omit<Artifact, 'type'>): Promise<Buffer> => {
    await artifacts.fetch({ artifacts: [{ ...listing, type: 'file' }] });
    return store.require(listing.sha256);
  };

  async function indexOf(version: string): Promise<SiteIndex> {
    const { releases, foundAt } = await mainIndex();
    const sha256 = Object.hasOwn(releases, version) ? releases[version] : undefined;
    if (!sha256) {
      const known = Object.keys(releases).reverse();
      throw new SkillfoldError('NOT_FOUND', `${redactUrls(url)} has no release ${version}`, {
        hint:
          known.length > 0
            ? `It has ${listSome(known, 8)}.`
            : 'Its owner makes one with `skillfold publish --release VERSION`.',
      });
    }
    const bytes = await download({
      path: version,
      sha256,
      url: new URL(publishedUrl(sha256, 'release'), foundAt).href,
    });
    return parseIndex({ bytes, url: foundAt });
  }

  async function latest(version = ownRef): Promise<Pin> {
    const main = await mainIndex();
    const index = version === undefined ? main : await indexOf(version);
    const isWanted = siteFilter(config);
    reportUnusable(index, isWanted, options);
    const offers = index.listings.map((listing) => ({ ...namedBy(config, listing.name), kind: listing.kind, listing }));
    const mayTake = siteFilter({ ...config, only: [] });
    const read = async ({ listing }: (typeof offers)[number]): Promise<Buffer> => download(await pinOf(listing));
    const wanted = await withDeclaredRemotely(
      offers.filter(({ name }) => isWanted(name)),
      offers.filter(({ name }) => mayTake(name)),
      read,
      options.limits,
    );
    if (wanted.length > options.limits.sourceFiles)
      throw limitExceeded(config.name, 'the number of files', 'sourceFiles', options.limits);
    const chosen = new Set(wanted);
    unchosen.push(...offers.flatMap((offer) => (offer.kind === 'skill' && !chosen.has(offer) ? offer.name : [])));
    return { version, index: main.index, artifacts: await Promise.all(wanted.map(({ listing }) => pinOf(listing))) };
  }

  /** The index has the digest of each file and release, so its signature covers all. That of version 0.1 has none. */
  async function signatures(): Promise<Signature[]> {
    const { index, bytes, listings, signedAt } = await mainIndex();
    const signature = await options.downloader
      .bytes(artifacts.request(index.replace(/(?=\?|$)/, '.sig')))
      .catch((error) => {
        if (!hasCode(error, 'NOT_FOUND', 'ACCESS_DENIED')) throw error;
      });
    if (!signature?.includes('SSH SIGNATURE') || listings.some(({ sha256 }) => !sha256)) return [];
    const signer = signerOf(bytes, signature.toString(), SITE_NAMESPACE);
    if (signer) return [{ signer, signedAt }];
    throw new SkillfoldError('BAD_SIGNATURE', 'its index does not match its signature, and may have been altered', {
      hint: 'If the site is being updated, try again. Otherwise tell its owner.',
    });
  }

  async function dateOf({ version }: Pin): Promise<number | undefined> {
    const { releases, foundAt, signedAt } = await mainIndex();
    const digest = version === undefined ? undefined : releases[version];
    if (!digest && signedAt) return Date.parse(signedAt);
    return options.downloader.lastModified(
      artifacts.request(digest ? new URL(publishedUrl(digest, 'release'), foundAt).href : foundAt),
    );
  }

  return {
    latest,
    signatures,
    dateOf,
    unchosen,
    releases: async () => Object.keys((await mainIndex()).releases).map((name) => ({ name })),
    fetch: (pin) => artifacts.fetch(pin),
  };
}

function namedBy({ name: plugin }: SourceConfig, name: string): Named {
  return { name, plugin, formerPlugin: plugin, aliases: [] };
}

/** A name in another script stands in the index in its ASCII form. */
function siteFilter(config: SourceConfig): (name: string) => boolean {
  const spelled = (patterns: readonly string[] = []): string[] =>
    patterns.flatMap((pattern) => (/^[^*:]*$/.test(pattern) ? [pattern, asciiName(pattern)] : pattern));
  const isWanted = compileFilter({ only: spelled(config.only), exclude: spelled(config.exclude) });
  return (name) => isWanted(namedBy(config, name));
}

/** An installed skill whose entry has gone bad was broken rather than withdrawn. */
function reportUnusable(
  { skipped, faults }: SiteIndex,
  isWanted: (name: string) => boolean,
  { config, locked, scope, warn }: BackendOptions,
): void {
  if (skipped.length > 0)
    warn({
      severity: 'warning',
      code: 'unknown-entry-type',
      message: `${config.name}: skipped entries of unknown types: ${listSome(skipped, 5)}`,
    });
  for (const { name, problem } of faults.filter((fault) => isWanted(fault.name))) {
    if (locked?.items.some(({ path }) => path.startsWith(`skills/${name}/`)))
      throw new SkillfoldError('INVALID_SOURCE', `its index has a bad entry, ${problem}`, {
        hint: `Tell the owner of the site, or drop it with \`${commandForTier(scope.tier, `remove ${config.name}:${name}`)}\`.`,
      });
    warn({
      severity: 'warning',
      code: 'invalid-entry',
      message: `${config.name}: skipped a bad entry, ${problem}`,
      hint: 'Tell the owner of the site.',
    });
  }
}

async function findIndex(
  url: string,
  artifacts: ArtifactDownloads,
  options: BackendOptions,
): Promise<SiteIndex & { index: string; foundAt: string; bytes: Buffer }> {
  const places = indexPlaces(url);
  const last = options.refresh ? undefined : places.find((place) => place === options.locked?.index);
  let firstFault: SkillfoldError | undefined;
  for (const index of unique([...(last ? [last] : []), ...places])) {
    try {
      return {
        index,
        ...(await options.downloader.revalidate(artifacts.request(index), (fetched) => ({
          ...parseIndex(fetched),
          foundAt: fetched.url,
          bytes: fetched.bytes,
        }))),
      };
    } catch (error) {
      if (!(error instanceof SkillfoldError)) throw error;
      // Some hosts answer for a missing file with their home page, or with 403. Some sites get only the old index right.
      const mayBeAbsent = error.code === 'ACCESS_DENIED' || error.code === 'INVALID_SOURCE';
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
