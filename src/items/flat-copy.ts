import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import type { Limits } from '../errors/limits.js';
import { statOrUndefined } from '../fs/paths.js';
import { readBytes, readText } from '../fs/read-file.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { readDocument } from '../text/frontmatter/read.js';
import { compareText, groupBy } from '../util/collections.js';
import { listSkillFiles } from './files.js';
import { type Entry, folderOf } from './item.js';

// For places that know no plugins or tiers: a published site, and a host's own skill folder.

export interface ItemFile {
  /** Within the item's folder, with `/`. */
  readonly path: string;
  readonly bytes: Buffer;
  readonly executable: boolean;
}

const MAX_NAME_LENGTH = 64;

/** A valid and distinct name for each item: its own where it can be, else with its plugin before it. */
export function flatNames(entries: readonly Entry[], taken: Iterable<string> = []): Map<Entry, string> {
  const used = new Set(taken);
  const names = new Map<Entry, string>();
  const assign = (entry: Entry, stem: string): void => {
    let name = stem;
    for (let count = 2; used.has(name); count++)
      name = `${slug(stem, MAX_NAME_LENGTH - 1 - String(count).length)}-${count}`;
    used.add(name);
    names.set(entry, name);
  };
  const groups = groupBy(entries, ({ name }) => slug(name));
  for (const [name, group] of groups) {
    const keeper = group.length === 1 ? group[0] : group.find(({ plugin }) => plugin === null);
    if (keeper && !used.has(name)) assign(keeper, name);
  }
  for (const entry of entries)
    if (!names.has(entry)) assign(entry, slug(`${entry.plugin ?? entry.tier}-${entry.name}`));
  return names;
}

/** An item's files, less dot files, litter and links that lead out of it. A skill's SKILL.md is made to say `name`. */
export function readItemFiles(entry: Entry, name: string, limits: Limits): ItemFile[] {
  const folder = folderOf(entry);
  const ownsFolder = entry.kind === 'skill' || (entry.kind === 'workflow' && basename(folder) !== 'workflows');
  const main = basename(entry.path);
  const others = ownsFolder ? listSkillFiles(entry) : [];
  const read = (path: string): ItemFile => {
    const executable = ((statOrUndefined(join(folder, path))?.mode ?? 0) & 0o100) !== 0;
    return { path, executable, bytes: readBytes(join(folder, path), limits, 'fileBytes') };
  };
  const mainFile =
    entry.kind === 'skill'
      ? { path: 'SKILL.md', executable: false, bytes: skillFileNamed(entry, name, limits) }
      : read(main);
  return [mainFile, ...others.map(read)].sort((a, b) => compareText(a.path, b.path));
}

/** As `readItemFiles`, for readers that repair nothing: a SKILL.md that needed repair gets clean frontmatter. */
export function readCleanSkillFiles(skill: Entry, name: string, limits: Limits): ItemFile[] {
  const files = readItemFiles(skill, name, limits);
  const { data, body, diagnostics } = readDocument(skill.path, limits);
  if (diagnostics.length === 0) return files;
  const frontmatter = stringify({ ...data, name, description: skill.description }, { lineWidth: 0 });
  const bytes = Buffer.from(`---\n${frontmatter}---\n${body}`);
  return files.map((file) => (file.path === 'SKILL.md' ? { ...file, bytes } : file));
}

function skillFileNamed(skill: Entry, name: string, limits: Limits): Buffer {
  const { block = [], body } = locateFrontmatter(readText(skill.path, limits).text);
  const isNameLine = (line: string): boolean =>
    /^\s*name\s*[:：]/i.test(line) && line.search(/\S/) === (block[0]?.search(/\S/) ?? 0);
  if (name === skill.name && block.some((line) => isNameLine(line) && line.includes(name)))
    return readBytes(skill.path, limits);
  const description = block.some((line) => /^\s*description\s*:/i.test(line))
    ? []
    : [`description: ${JSON.stringify(skill.description)}`];
  const nameLine = `name: ${/^[a-z]/.test(name) ? name : JSON.stringify(name)}`;
  return Buffer.from(
    ['---', nameLine, ...description, ...block.filter((line) => !isNameLine(line)), '---', body].join('\n'),
  );
}

function slug(text: string, length = MAX_NAME_LENGTH): string {
  const ascii = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (
    ascii
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, length)
      .replace(/^-|-$/g, '') || 'skill'
  );
}
