import { join } from 'node:path';
import type { Guard } from '../fs/guard.js';
import { listItemFiles } from '../items/files.js';
import { type Entry, folderOf, frontmatterOptionsOf } from '../items/item.js';
import { groupBy, unique } from '../util/collections.js';
import { formatCount, listSome, oneLine, paragraphs, plural } from '../util/wording.js';
import type { DisclosureContext } from './context.js';
import { countUse } from './context.js';
import { type Disclosure, disclose, discloseWith } from './disclosure.js';
import { describeSize, readBody } from './file-text.js';
import { frame } from './frame.js';
import { fillPlaceholders, placeholdersOf } from './placeholders.js';
import { fromOneVersion } from './retry-on-sync.js';

export interface LoadOptions {
  /** In a session: give a skill again even though it was loaded before. */
  readonly force?: boolean;
}

/** One skill's L2, or the line that stands in for it. */
export interface LoadedSkill extends Disclosure {
  readonly entry: Entry;
  /** The session has had this very text before. */
  readonly isRepeat: boolean;
}

const MAX_LISTED_FILES = 20;
const MAX_LISTED_FOLDERS = 8;

export function load(
  opened: DisclosureContext,
  names: readonly string[],
  options: LoadOptions = {},
): Promise<Disclosure> {
  return fromOneVersion(opened, (context) => {
    const entries = unique(names.map((name) => context.snapshot.resolve('skill', name)));
    const skills = prepareSkills(context, entries, options);
    recordLoaded(context, skills);
    return disclose(paragraphs(skills.map(({ text }) => text)));
  });
}

/** Leaves the ledger alone, as a budget may yet turn the skill down. */
export function prepareSkills(
  context: DisclosureContext,
  entries: readonly Entry[],
  options: LoadOptions,
): LoadedSkill[] {
  const meter = context.snapshot.workspace.guard.metered(`a load of ${plural(entries.length, 'skill')}`, 'fileBytes');
  return entries.map((entry) => {
    const skill = prepareSkill(context, entry, options);
    meter.charge(skill.text.length);
    return skill;
  });
}

function prepareSkill(context: DisclosureContext, entry: Entry, { force }: LoadOptions): LoadedSkill {
  const text = renderSkill(context, entry);
  const isRepeat = !force && context.ledger?.hasGiven(entry.id, text) === true;
  const reminder = `${entry.id} is already loaded in this session (${context.hints.loadAgain} to see it again).`;
  return discloseWith(isRepeat ? reminder : text, { entry, isRepeat });
}

export function recordLoaded(context: DisclosureContext, skills: readonly LoadedSkill[]): void {
  for (const skill of skills) context.ledger?.record(skill.isRepeat ? 'reminder' : 'skill', skill.entry.id, skill);
  countUse(
    context,
    'load',
    skills.filter(({ isRepeat }) => !isRepeat).map(({ entry }) => entry),
  );
}

/** L2: the body, where its folder is, and the names and sizes of its files. Never their content. */
export function renderSkill({ snapshot, hints, ledger }: DisclosureContext, skill: Entry): string {
  const guard = snapshot.guardOf(skill);
  const address = snapshot.names('skill').addressOf(skill);
  const { bundleFolder } = snapshot.originOf(skill) ?? skill;
  const values = placeholdersOf(snapshot.workspace, { ...skill, bundleFolder }, ledger?.sessionId);
  const body = fillPlaceholders(readBody(skill.path, guard, frontmatterOptionsOf(skill)), values);
  const files = describeFiles(skill, guard);
  const resources = [`Its files, with their tokens. Read one only when needed, with ${hints.read(address)}:`, ...files];
  const content = paragraphs([
    body || skill.description,
    [`Skill folder: ${oneLine(folderOf(skill))}`, ...(files.length > 0 ? resources : [])].join('\n'),
  ]);
  return frame('skill_content', address, content);
}

function describeFiles(skill: Entry, guard: Guard): string[] {
  // git's own files, such as .gitignore, tell a model nothing.
  const files = listItemFiles(skill, guard).files.filter((file) => !/(?:^|\/)\.git[a-z]+(?:$|\/)/.test(file));
  // Prose is what a model reads, so that is named first when not all can be.
  const byInterest = files.toSorted((a, b) => interestOf(b) - interestOf(a));
  const listed = byInterest.slice(0, MAX_LISTED_FILES).sort();
  const lines = listed.map((file) => `- ${oneLine(file)} (${describeSize(join(folderOf(skill), file), guard)})`);
  const rest = byInterest.slice(MAX_LISTED_FILES);
  if (rest.length === 0) return lines;
  const folders = [...groupBy(rest, (file) => file.slice(0, file.indexOf('/') + 1) || './')];
  const counts = folders.map(([folder, inside]) => `${formatCount(inside.length)} in ${oneLine(folder)}`);
  return [
    ...lines,
    `- ${plural(rest.length, 'more file')}: ${listSome(counts, MAX_LISTED_FOLDERS)}. Read a folder to list it.`,
  ];
}

function interestOf(file: string): number {
  return file.startsWith('.') ? -1 : Number(/\.mdx?$/i.test(file));
}
