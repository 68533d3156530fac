import { posix } from 'node:path';
import * as z from 'zod';
import { text } from '../text/schemas.js';
import type { ListedPaths } from './root.js';

// The shapes of plugin.json and marketplace.json. The hosts' formats differ too little to need a reader each.

const name = text.pipe(z.string().trim().min(1));
const optionalText = z.string().optional().catch(undefined);
// Commands may also be a map of names to `{source}`.
const sourcesByName = z
  .record(z.string(), z.object({ source: optionalText }))
  .transform((entries) => Object.values(entries).flatMap(({ source }) => source ?? []));
const paths = z
  .union([z.array(z.string()), z.string().transform((path) => [path]), sourcesByName])
  .optional()
  .catch(undefined);
const parts = {
  skills: paths,
  agents: paths,
  commands: paths,
  defaultEnabled: z.boolean().optional().catch(undefined),
};

const locationSchema = z.object({
  source: z.string(),
  repo: optionalText,
  url: optionalText,
  path: optionalText,
  ref: optionalText,
  sha: optionalText,
});
const listingSchema = z.object({
  name,
  source: z.union([z.string(), locationSchema]).catch({ source: 'unknown' }),
  strict: z.boolean().catch(true),
  ...parts,
});

export const pluginSchema = z.object({ name: name.optional().catch(undefined), ...parts });
export const marketplaceSchema = z.object({
  metadata: z.object({ pluginRoot: optionalText }).catch({}),
  plugins: z
    .array(listingSchema.nullable().catch(null))
    .transform((listings) => listings.filter((listing) => listing !== null)),
});

/** One entry of a marketplace. */
export type MarketplaceEntry = z.output<typeof listingSchema>;

/** The entry's folder from the marketplace's own. Undefined for a plugin that lives elsewhere. */
export function localFolderOf({ source }: MarketplaceEntry, pluginRoot = ''): string | undefined {
  if (typeof source === 'string') return source.startsWith('.') ? source : posix.join(pluginRoot, source);
  if (source.source === 'local') return source.path;
  return source.url !== undefined && /^\.(?:\/|$)/.test(source.url)
    ? posix.join(source.url, source.path ?? '')
    : undefined;
}

/** The address of an entry in another repository, as `add` takes it. Undefined for a package or the like. */
export function addressOfListing({ source: location }: MarketplaceEntry): string | undefined {
  if (typeof location === 'string' || !['github', 'url', 'git-subdir', 'git'].includes(location.source))
    return undefined;
  const { repo, url = repo, sha, ref = '' } = location;
  const [version, folder] = [sha ?? ref, posix.normalize(location.path ?? '.').replace(/^\.$|^\/|\/$/g, '')];
  if (url === undefined) return undefined;
  const repository = /^(?:https:\/\/github\.com\/)?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url)?.[1];
  if (repository) return `github:${posix.join(repository, folder)}${version && `#${version}`}`;
  const fragment = folder ? `#${version}:${folder}` : version && `#${version}`;
  return url.replace(/^(?=(?:https?|file):)/, 'git+') + fragment;
}

export function listsAnything({ skills, agents, commands }: ListedPaths): boolean {
  return [skills, agents, commands].some((listed) => listed !== undefined && listed.length > 0);
}
