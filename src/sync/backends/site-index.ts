import * as z from 'zod';
import { fileError, hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import { decodeText } from '../../fs/decode.js';
import { pathProblem } from '../../fs/portable-path.js';
import { KINDS, type Kind, ruleOf } from '../../items/kinds.js';
import { parseJson, validate } from '../../text/data-file.js';
import { unique } from '../../util/collections.js';
import { redactUrls } from '../../util/urls.js';
import { type Fetched, refuseWebPage } from '../http/downloader.js';
import { unusableUrl } from '../http/transport.js';

export const INDEX_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
export const INDEX_PATH = '.well-known/agent-skills/index.json';
export const LEGACY_INDEX_PATH = '.well-known/skills/index.json';

/** One download that an index names. Version 0.1 gives no digests. */
export interface Listing {
  readonly kind: Kind;
  readonly name: string;
  readonly path: string;
  readonly type: 'file' | 'archive';
  readonly url: string;
  readonly sha256?: string;
}

export interface SiteIndex {
  readonly listings: readonly Listing[];
  /** Entries of a type that a later version of the protocol may define. */
  readonly skipped: readonly string[];
  /** Entries that cannot be used. Each costs only itself. */
  readonly faults: readonly { readonly name: string; readonly problem: string }[];
  readonly signedAt?: string;
  /** The digest of each release's own index. */
  readonly releases: Readonly<Record<string, string>>;
}

const relativePath = z.string().superRefine((path, context) => {
  const problem = pathProblem(path);
  if (problem) context.addIssue({ code: 'custom', message: `"${path}" ${problem}` });
});
const name = relativePath.refine((text) => !text.includes('/') && !text.startsWith('.'), 'expected a plain name');
const entrySchema = z.object({
  name,
  type: z.string(),
  url: z.string(),
  digest: z.string().regex(/^sha256:[0-9a-f]{64}$/i, 'expected sha256: and 64 hex digits'),
});
// Skillfold's own fields, which other clients ignore. Another tool's fields of these names are ignored in turn.
const digestsByName = z.record(z.string(), z.string().regex(/^[0-9a-f]{64}$/)).catch({});
const indexSchema = z.looseObject({ skills: z.array(z.unknown()) });
const headSchema = z
  .object({ name: z.string().catch('an entry'), type: z.string().optional().catch(undefined) })
  .catch({ name: 'an entry' });
const legacyEntrySchema = z.object({ name, files: z.array(relativePath) });

const EXTENSIONS = { file: '.md', archive: '.tar.gz', release: '.json' };

/** The whole index is sent on every change, so published files have short names: 64 bits of their digest. */
export function publishedUrl(sha256: string, type: keyof typeof EXTENSIONS): string {
  return `files/${sha256.slice(0, 16)}${EXTENSIONS[type]}`;
}

/** The index says of each skill whether it is an archive. For other kinds that follows from having a folder. */
export function siteTypeOf(kind: Kind): Listing['type'] {
  return kind !== 'skill' && ruleOf(kind).nameInFolder ? 'archive' : 'file';
}

/** The addresses in a release's index start from where the main one is, so `fetched.url` is always that. */
export function parseIndex(fetched: Fetched): SiteIndex {
  refuseWebPage(fetched, 'an index of skills');
  const path = redactUrls(fetched.url);
  try {
    const data = parseJson(decodeText(fetched.bytes)?.text ?? '', path);
    const { $schema } = validate(z.object({ $schema: z.string().optional() }), data, { path });
    if ($schema !== undefined && $schema !== INDEX_SCHEMA) {
      const hint = $schema.startsWith('https://schemas.agentskills.io/discovery/')
        ? 'Upgrade Skillfold.'
        : `Tell the owner of the site that it should be ${INDEX_SCHEMA}.`;
      throw fileError('INVALID_SOURCE', `has an unknown $schema, ${$schema}`, { path, hint });
    }
    const index = $schema === undefined ? readLegacy(data, fetched.url, path) : readCurrent(data, fetched.url, path);
    const [fault] = index.faults;
    if (fault && index.listings.length === 0) throw fileError('INVALID_FILE', fault.problem, { path, hint: '' });
    const seen = new Set<string>();
    const twice = index.listings.find(
      (listing) => seen.size === seen.add(listing.path.replace(/\/SKILL\.md$/, '')).size,
    );
    if (twice) throw fileError('INVALID_FILE', `lists ${twice.name} twice`, { path, hint: '' });
    return index;
  } catch (error) {
    if (!hasCode(error, 'INVALID_FILE')) throw error;
    throw new SkillfoldError('INVALID_SOURCE', error.message, {
      hint: 'It is not a valid index of skills. Tell the owner of the site.',
    });
  }
}

function readCurrent(data: unknown, indexUrl: string, path: string): SiteIndex {
  const index = validate(indexSchema, data, { path });
  const isKnown = (entry: unknown): boolean =>
    ['skill-md', 'archive', undefined].includes(headSchema.parse(entry).type);
  const skills = readEach(index.skills.filter(isKnown), (written, origin) => {
    const { name, type, url, digest } = validate(entrySchema, written, origin);
    const download = {
      kind: 'skill',
      name,
      url: resolveUrl(url, indexUrl),
      sha256: digest.slice('sha256:'.length).toLowerCase(),
    } as const;
    return [
      type === 'archive'
        ? { ...download, type, path: `skills/${name}` }
        : { ...download, type: 'file', path: `skills/${name}/SKILL.md` },
    ];
  });
  const others = KINDS.filter((kind) => kind !== 'skill').flatMap((kind) => {
    const [{ folder }, type] = [ruleOf(kind), siteTypeOf(kind)];
    return Object.entries(digestsByName.parse(index[folder])).map(([written, sha256]): Listing => {
      const within = `${folder}/${validate(name, written, { path })}${type === 'file' ? '.md' : ''}`;
      return { kind, name: written, path: within, type, url: resolveUrl(publishedUrl(sha256, type), indexUrl), sha256 };
    });
  });
  return {
    listings: [...skills.listings, ...others],
    faults: skills.faults,
    skipped: index.skills
      .filter((entry) => !isKnown(entry))
      .map((entry) => headSchema.parse(entry))
      .map(({ name, type }) => `${name} (${type})`),
    releases: digestsByName.parse(index.releases),
    signedAt: z.iso.datetime().optional().catch(undefined).parse(index.signedAt),
  };
}

function readLegacy(data: unknown, indexUrl: string, path: string): SiteIndex {
  const read = readEach(validate(indexSchema, data, { path }).skills, (written, origin) => {
    const { name, files } = validate(legacyEntrySchema, written, origin);
    return unique(files).map((file) => {
      const url = resolveUrl(`./${[name, ...file.split('/')].map(encodeURIComponent).join('/')}`, indexUrl);
      return { kind: 'skill', name, path: `skills/${name}/${file}`, type: 'file', url };
    });
  });
  return { ...read, skipped: [], releases: {} };
}

function readEach(
  entries: readonly unknown[],
  read: (entry: unknown, origin: { path: string }) => Listing[],
): Pick<SiteIndex, 'listings' | 'faults'> {
  const faults: { name: string; problem: string }[] = [];
  const listings = entries.flatMap((entry) => {
    const { name } = headSchema.parse(entry);
    try {
      return read(entry, { path: name });
    } catch (error) {
      if (!(error instanceof SkillfoldError)) throw error;
      faults.push({ name, problem: error.message });
      return [];
    }
  });
  return { listings, faults };
}

function resolveUrl(url: string, indexUrl: string): string {
  if (!URL.canParse(url, indexUrl)) throw unusableUrl(url);
  return new URL(url, indexUrl).href;
}
