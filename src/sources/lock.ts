import { existsSync } from 'node:fs';
import * as z from 'zod';
import { DEFAULT_LIMITS } from '../errors/limits.js';
import { fileError, hasCode, problemIn } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import { pathProblem } from '../fs/portable-path.js';
import { readText } from '../fs/read-file.js';
import { parseJson, validate } from '../text/data-file.js';
import { compareText, isRecord } from '../util/collections.js';
import { printJson } from '../util/wording.js';
import { BASELINE } from '../workspace/baseline.js';
import { sourceNameProblem } from '../workspace/settings-file.js';
import type { SourceConfig } from './config.js';

const LOCKFILE_VERSION = 2;
const NEWER_FIELDS = ['version', 'needed', 'prefer', 'plugins', 'signer', 'settings'] as const;
export const MAX_LOCK_BYTES = 128 * 2 ** 20;
/** Skillfold's own lock pins its bundled content under this name, which sync leaves alone. */
export const BUNDLED_SOURCE = 'bundled';

const CONFLICT_HINT =
  'Resolve registry.yaml first. Then run `skillfold merge-lock`, which keeps the changes of both branches, and `skillfold install`. Or take one side with `git checkout --ours registry.lock.json`, and `skillfold sync` what it lacks.';

/** An object as a Map, so that a key such as `constructor` is only a key. */
function mapOf<Value extends z.ZodType>(key: z.ZodString, value: Value): z.ZodType<Map<string, z.output<Value>>> {
  return z.preprocess((data) => (isRecord(data) ? new Map(Object.entries(data)) : data), z.map(key, value));
}

const digest = z.string().regex(/^[0-9a-f]{64}$/, 'expected a SHA-256');
const storedPath = z.string().refine((path) => pathProblem(path) === undefined, 'expected a path inside the source');
const fileSchema = z.object({ sha256: digest, executable: z.boolean() });
const itemSchema = z.object({
  // `eject` makes a folder of the name, which is what follows the plugin.
  id: z.string().regex(/^(?:[^:]*:)?(?!\.{0,2}$)[^/\\:\0]*$/, 'expected the id of an item'),
  kind: z.string().regex(/^[\w-]+$/, 'expected a kind of item'),
  path: storedPath,
  /** The names of its links and mirrors, which are not installed. */
  aliases: z.array(z.string()).optional(),
});
const commitId = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/, 'expected a commit id');
const pluginSchema = z.object({ name: z.string(), path: storedPath, from: z.string(), commit: commitId });
const artifactSchema = z.object({
  path: storedPath,
  type: z.enum(['file', 'archive']),
  url: z.string(),
  sha256: digest,
});

export const contentSchema = z.object({ items: z.array(itemSchema), files: mapOf(storedPath, fileSchema) });
const sourceSchema = contentSchema.extend({
  from: z.string(),
  only: z.array(z.string()).optional(),
  exclude: z.array(z.string()).optional(),
  prefer: z.array(z.string()).optional(),
  version: z.string().optional(),
  commit: commitId.optional(),
  needed: z.array(z.string()).optional(),
  signer: z.string().optional(),
  signedAt: z.string().optional(),
  accepted: mapOf(z.string(), z.array(z.string())).optional(),
  settings: z.string().optional(),
  plugins: z.array(pluginSchema).optional(),
  index: z.string().optional(),
  artifacts: z.array(artifactSchema).optional(),
});
const sourceName = z
  .string()
  .refine(
    (name) => name === BUNDLED_SOURCE || name === BASELINE || !sourceNameProblem(name),
    'expected the name of a source',
  );
const lockSchema = z.object({
  lockfileVersion: z.literal([1, LOCKFILE_VERSION]),
  sources: mapOf(sourceName, sourceSchema),
});

export type FileRecord = z.output<typeof fileSchema>;
export type Files = ReadonlyMap<string, FileRecord>;
/** `path` is its main file. */
export type LockedItem = z.output<typeof itemSchema>;
/** One download, and the file or folder that it becomes. */
export type Artifact = z.output<typeof artifactSchema>;

/** A marketplace entry from another repository, and the folder that its files are in. */
export type PinnedPlugin = z.output<typeof pluginSchema>;

export interface Content {
  readonly items: readonly LockedItem[];
  readonly files: Files;
}

/** Exactly which version of a source: a commit, or a site's downloads. */
export interface Pin {
  /** The tag that a range chose, or a site's release. */
  readonly version?: string;
  readonly commit?: string;
  /** Where a site's index was found. */
  readonly index?: string;
  readonly artifacts?: readonly Artifact[];
  readonly plugins?: readonly PinnedPlugin[];
  /** The fingerprint of the key whose signature was verified. */
  readonly signer?: string;
  /** When a site's index was signed. An earlier one is refused. */
  readonly signedAt?: string;
}

/** What registry.yaml asks of a source. */
export type SourceRequest = Pick<SourceConfig, 'from' | 'only' | 'exclude' | 'prefer'>;

export interface LockedSource extends SourceRequest, Pin, Content {
  /** The items that `only` does not name, and that came because an agent declares them. */
  readonly needed?: readonly string[];
  /** Under `review`: the facts of each item that were accepted. */
  readonly accepted?: ReadonlyMap<string, readonly string[]>;
  /** For the baseline: the text of its registry.yaml. */
  readonly settings?: string;
}
export type Lock = ReadonlyMap<string, LockedSource>;

/** Only a missing lock is an empty one. Any other trouble is an error, so that nothing is ever written over it. */
export function readLock(path: string, guard: Guard): Lock {
  const limits = { ...DEFAULT_LIMITS, fileBytes: MAX_LOCK_BYTES };
  return existsSync(path)
    ? parseLock(() => readText(path, guard.withLimits(limits), 'fileBytes').text, path)
    : new Map();
}

/** `read` is called here, so that a file which is not text gets the same advice as one which is not JSON. */
export function parseLock(read: () => string, path: string): Lock {
  try {
    const text = read();
    const conflict = /^(?:<{7}|>{7})(?: |$)/m.exec(text);
    if (conflict) {
      const line = text.slice(0, conflict.index).split('\n').length;
      throw fileError('INVALID_LOCK', 'has a merge conflict', { path, line, hint: CONFLICT_HINT });
    }
    const data = parseJson(text, path);
    if (isRecord(data) && Number(data.lockfileVersion) > LOCKFILE_VERSION) {
      throw fileError('INVALID_LOCK', `has version ${data.lockfileVersion}, which a newer Skillfold wrote`, {
        path,
        hint: 'Upgrade Skillfold.',
      });
    }
    return validate(lockSchema, data, { path }).sources;
  } catch (error) {
    if (!hasCode(error, 'INVALID_FILE')) throw error;
    const hint =
      'Restore it with `git checkout registry.lock.json`, or delete it and run `skillfold sync` to pin the latest versions.';
    throw fileError('INVALID_LOCK', problemIn(path, error), { path, line: error.line, hint, cause: error });
  }
}

/** Equal content gives equal bytes, on any system. */
export function formatLock(lock: Lock): string {
  const sources = sorted(lock).map(([name, source]) => [name, plainSource(source)]);
  // The first release would drop these fields unseen. A lock without them stays readable by it.
  const isNew = [...lock.values()].some(
    (source) => source.accepted || NEWER_FIELDS.some((field) => source[field]?.length),
  );
  return printJson({ lockfileVersion: isNew ? LOCKFILE_VERSION : 1, sources: Object.fromEntries(sources) });
}

export function plainContent({ items, files }: Content): object {
  const byKindAndId = (a: LockedItem, b: LockedItem): number =>
    compareText(a.kind, b.kind) || compareText(a.id, b.id) || compareText(a.path, b.path);
  return {
    items: items
      .toSorted(byKindAndId)
      .map(({ id, kind, path, aliases }) => ({ id, kind, path, aliases: aliases?.toSorted() })),
    files: Object.fromEntries(sorted(files).map(([path, { sha256, executable }]) => [path, { sha256, executable }])),
  };
}

export function isSameSpec(a: SourceRequest, b: typeof a): boolean {
  return isSame(plainSpec, a, b);
}

export function isSamePin(a: Pin, b: Pin): boolean {
  return isSame(plainPin, a, b);
}

export function isSameContent(a: Content | undefined, b: Content | undefined): boolean {
  return isSame(plainContent, a, b);
}

export function isSameSource(a: LockedSource | undefined, b: LockedSource | undefined): boolean {
  return isSame(plainSource, a, b);
}

function isSame<Value>(plain: (value: Value) => object, a: Value | undefined, b: Value | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && JSON.stringify(plain(a)) === JSON.stringify(plain(b)));
}

function plainSource(source: LockedSource): object {
  const needed = source.needed?.length ? source.needed.toSorted() : undefined;
  const accepted = source.accepted && Object.fromEntries(sorted(source.accepted));
  return {
    ...plainSpec(source),
    ...plainPin(source),
    needed,
    accepted,
    settings: source.settings,
    ...plainContent(source),
  };
}

function plainSpec({ from, only, exclude, prefer }: SourceRequest): object {
  return {
    from,
    only: only?.length ? only.toSorted() : undefined,
    exclude: exclude?.length ? exclude.toSorted() : undefined,
    prefer: prefer?.length ? prefer.toSorted() : undefined,
  };
}

function plainPin({ version, commit, index, artifacts, plugins, signer, signedAt }: Pin): object {
  const byPath = (a: { path: string }, b: { path: string }): number => compareText(a.path, b.path);
  return {
    version,
    commit,
    signer,
    signedAt,
    index,
    artifacts: artifacts?.toSorted(byPath).map(({ path, type, url, sha256 }) => ({ path, type, url, sha256 })),
    plugins: plugins?.length
      ? plugins.toSorted(byPath).map(({ name, path, from, commit }) => ({ name, path, from, commit }))
      : undefined,
  };
}

function sorted<Value>(map: ReadonlyMap<string, Value>): [string, Value][] {
  return [...map].sort(([a], [b]) => compareText(a, b));
}
