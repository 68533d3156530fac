import { basename, join } from 'node:path';
import { type Diagnostic, type Problem, warningAt } from '../errors/diagnostics.js';
import type { Guard } from '../fs/guard.js';
import { statOrUndefined } from '../fs/paths.js';
import { pathProblem } from '../fs/portable-path.js';
import { readBytes } from '../fs/read-file.js';
import { withFields } from '../text/frontmatter/edit.js';
import { documentOf } from '../text/frontmatter/read.js';
import { compareText, groupBy, isRecord, narrow } from '../util/collections.js';
import { sha256 } from '../util/sha256.js';
import { listSome } from '../util/wording.js';
import { guardOf } from './access.js';
import { listItemFiles } from './files.js';
import { isLfsPointer } from './git-files.js';
import { type Entry, folderOf, frontmatterOptionsOf, isSpecName } from './item.js';
import { ruleOf } from './kinds.js';

// Copies of items for places that know no plugins or tiers: a published site, a host's own skill folder, and MCP.

export interface ItemFile {
  /** Within the item's folder, with `/`. */
  readonly path: string;
  readonly bytes: Buffer;
  readonly executable: boolean;
}

interface NamingOptions {
  /** Names that something else has. */
  readonly taken?: Iterable<string>;
  /** The id that each name was given to last time. A name never passes to another item while that one is there. */
  readonly earlier?: ReadonlyMap<string, string>;
  /** Sites and MCP allow only ASCII. A host's folder takes a name in any script. */
  readonly allowsUnicode?: boolean;
}

const MAX_NAME_LENGTH = 64;

/** A valid and distinct name for each item: its own where it can be, else with its plugin before it. */
export function flatNames(
  entries: readonly Entry[],
  { taken = [], earlier, allowsUnicode }: NamingOptions = {},
): Map<Entry, string> {
  const used = new Set(taken);
  const names = new Map<Entry, string>();
  const valid = (text: string): string =>
    allowsUnicode && isSpecName(text) && !pathProblem(text) ? text : asciiName(text);
  const qualified = ({ plugin, tier, name }: Entry): string => valid(`${plugin ?? tier}-${name}`);
  const assign = (entry: Entry, stem: string): void => {
    let name = stem;
    for (let count = 2; used.has(name); count++) name = withSuffix(stem, String(count));
    used.add(name);
    names.set(entry, name);
  };

  const earlierNames = new Map([...(earlier ?? [])].map(([name, id]) => [id, name]));
  for (const entry of entries) {
    const name = earlierNames.get(entry.id);
    const isNumbered = /^(.+)-\d+$/.exec(name ?? '')?.[1] === qualified(entry);
    const stillFits = name !== undefined && (name === valid(entry.name) || isNumbered);
    if (stillFits && !used.has(name)) assign(entry, name);
  }
  for (const [name, group] of groupBy(entries, (entry) => valid(entry.name))) {
    const rivals = narrow(group, [({ isCommand }) => !isCommand]);
    const keeper = rivals.length === 1 ? rivals[0] : rivals.find(({ plugin }) => plugin === null);
    if (keeper && !names.has(keeper) && !used.has(name)) assign(keeper, name);
  }
  for (const entry of entries) if (!names.has(entry)) assign(entry, qualified(entry));
  return names;
}

/** A name in lower-case ASCII. Where that loses letters, a digest of the name keeps it apart from all others. */
export function asciiName(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const slug = plain
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, MAX_NAME_LENGTH)
    .replace(/^-|-$/g, '');
  const losesLetters = /[\p{L}\p{N}]/u.test(plain.replace(/[a-z0-9]/g, ''));
  return slug === '' || losesLetters ? withSuffix(slug || 'skill', sha256(text.normalize('NFC')).slice(0, 8)) : slug;
}

function withSuffix(stem: string, suffix: string): string {
  return `${stem.slice(0, MAX_NAME_LENGTH - 1 - suffix.length).replace(/-$/, '')}-${suffix}`;
}

export interface FlatCopy {
  /** Sorted by path. */
  readonly files: readonly ItemFile[];
  /** Names what was left out, if anything was. */
  readonly diagnostics: readonly Diagnostic[];
}

/** An item's files, ready to go in a folder called `name`. */
export function copyItem(entry: Entry, name: string, project: Guard, isWithheld?: (path: string) => boolean): FlatCopy {
  const guard = guardOf(entry, project).metered(entry.path, 'sourceBytes');
  const folder = folderOf(entry);
  const read = (path: string): ItemFile => {
    const executable = ((statOrUndefined(join(folder, path))?.mode ?? 0) & 0o100) !== 0;
    return { path, executable, bytes: readBytes(join(folder, path), guard, 'fileBytes') };
  };
  const mainName = basename(entry.path);
  const main =
    entry.kind === 'skill' ? { executable: false, bytes: portableSkillFile(entry, name, guard) } : read(mainName);
  const listed = listItemFiles(entry, guard);
  const withheld = new Set(listed.files.filter((path) => isWithheld?.(join(folder, path))));
  const others = listed.files.filter((path) => !withheld.has(path)).map(read);
  const leftOut = [
    ...listed.leftOut,
    ...withheld,
    ...others.filter(({ bytes }) => isLfsPointer(bytes)).map(({ path }) => path),
  ];
  const files = [
    { ...main, path: ruleOf(entry.kind).nameInFolder?.(mainName) ?? mainName },
    ...others.filter(({ bytes }) => !isLfsPointer(bytes)),
  ];
  const problem: Problem = {
    code: 'left-out',
    message: `was copied without ${listSome(leftOut, 8)}`,
    hint: 'Secrets, files that git ignores, Git LFS pointers and links that lead outside are never copied.',
  };
  return {
    files: files.sort((a, b) => compareText(a.path, b.path)),
    diagnostics: leftOut.length > 0 ? [warningAt(entry.path, problem)] : [],
  };
}

/** The SKILL.md as strict readers need it: valid YAML, with this name and a description. */
export function portableSkillFile(skill: Entry, name: string, guard: Guard): Buffer {
  const [bytes, file] = [readBytes(skill.path, guard), { path: skill.path, limits: guard.limits }];
  const options = frontmatterOptionsOf(skill);
  const { data } = documentOf(bytes, file, options);
  const lostName = asciiName(skill.name) === name && /[^\0-\x7f]/.test(skill.name);
  return withFields(
    bytes,
    file,
    {
      ...(data.name !== name && { name }),
      ...(!data.description && { description: skill.description || name }),
      ...(skill.hidden && String(data['disable-model-invocation']) !== 'true' && { 'disable-model-invocation': true }),
      ...(lostName && { metadata: { ...(isRecord(data.metadata) && data.metadata), 'original-name': skill.name } }),
    },
    options,
  );
}
