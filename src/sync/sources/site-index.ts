import * as z from 'zod';
import { parseJson, validate } from '../../core/data-file.js';
import { decodeText } from '../../core/decode.js';
import { fileError, SkillfoldError } from '../../core/errors.js';
import { pathProblem } from '../../core/portable-path.js';
import { redactUrls } from '../../project/source-spec.js';
import { KINDS, type Kind } from '../../registry/item.js';
import { type Fetched, refuseWebPage } from '../http/downloader.js';
import { unusableUrl } from '../http/policy.js';

export const INDEX_SCHEMA = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
export const INDEX_PATH = '.well-known/agent-skills/index.json';
export const LEGACY_INDEX_PATH = '.well-known/skills/index.json';

/** One download that an index names. Version 0.1 gives no digests. */
export interface Listing {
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
const entries = z.array(z.looseObject({ name: z.string(), type: z.string() }));
// Agents, templates and workflows are Skillfold's own fields, which other clients ignore.
const indexSchema = z.object({
  skills: entries,
  agents: entries.default([]),
  templates: entries.default([]),
  workflows: entries.default([]),
});
const legacySchema = z.object({ skills: z.array(z.object({ name, files: z.array(relativePath) })) });

/** For each kind and type of entry, where its download goes. */
const PLACES: Readonly<Record<Kind, Readonly<Record<string, (name: string) => string>>>> = {
  skill: { 'skill-md': (name) => `skills/${name}/SKILL.md`, archive: (name) => `skills/${name}` },
  agent: { markdown: (name) => `agents/${name}.md` },
  template: { markdown: (name) => `templates/${name}.md` },
  workflow: { archive: (name) => `workflows/${name}` },
};

export function parseIndex(fetched: Fetched): SiteIndex {
  refuseWebPage(fetched, 'an index of skills');
  const path = redactUrls(fetched.url);
  try {
    const data = parseJson(decodeText(fetched.bytes)?.text ?? '', path);
    const { $schema } = validate(z.object({ $schema: z.string().optional() }), data, { path });
    if ($schema !== undefined && $schema !== INDEX_SCHEMA) {
      throw fileError('INVALID_SOURCE', `has an unknown $schema, ${$schema}`, { path, hint: 'Upgrade Skillfold.' });
    }
    const index = $schema === undefined ? readLegacy(data, fetched.url, path) : readCurrent(data, fetched.url, path);
    const seen = new Set<string>();
    const twice = index.listings.find(
      (listing) => seen.size === seen.add(listing.path.replace(/\/SKILL\.md$/, '')).size,
    );
    if (twice) throw fileError('INVALID_FILE', `lists ${twice.name} twice`, { path, hint: '' });
    return index;
  } catch (error) {
    if (!(error instanceof SkillfoldError) || error.code !== 'INVALID_FILE') throw error;
    throw new SkillfoldError('INVALID_SOURCE', error.message, {
      hint: 'It is not a valid index of skills. Tell the owner of the site.',
    });
  }
}

function readCurrent(data: unknown, indexUrl: string, path: string): SiteIndex {
  const index = validate(indexSchema, data, { path });
  const listings: Listing[] = [];
  const skipped: string[] = [];
  for (const kind of KINDS) {
    for (const written of index[`${kind}s`]) {
      const place = Object.hasOwn(PLACES[kind], written.type) ? PLACES[kind][written.type] : undefined;
      if (!place) {
        skipped.push(`${written.name} (${written.type})`);
        continue;
      }
      const { name, type, url, digest } = validate(entrySchema, written, { path: `${path}: ${written.name}` });
      const sha256 = digest.slice('sha256:'.length).toLowerCase();
      listings.push({
        name,
        path: place(name),
        type: type === 'archive' ? 'archive' : 'file',
        url: resolveUrl(url, indexUrl),
        sha256,
      });
    }
  }
  return { listings, skipped };
}

function readLegacy(data: unknown, indexUrl: string, path: string): SiteIndex {
  const listings = validate(legacySchema, data, { path }).skills.flatMap(({ name, files }) =>
    [...new Set(files)].map((file): Listing => {
      const url = resolveUrl(`./${[name, ...file.split('/')].map(encodeURIComponent).join('/')}`, indexUrl);
      return { name, path: `skills/${name}/${file}`, type: 'file', url };
    }),
  );
  return { listings, skipped: [] };
}

function resolveUrl(url: string, indexUrl: string): string {
  if (!URL.canParse(url, indexUrl)) throw unusableUrl(url);
  return new URL(url, indexUrl).href;
}
