import { fillPlaceholders, placeholdersOf } from '../../disclosure/placeholders.js';
import { type Entry, folderOf, frontmatterOptionsOf } from '../../items/item.js';
import type { Snapshot } from '../../registry/snapshot.js';
import { readDocument } from '../../text/frontmatter/read.js';
import { trimBlankLines } from '../../text/markdown.js';
import { oneLine, paragraphs, shorten } from '../../util/wording.js';
import type { HostView } from '../view.js';
import { pickFields, printDocument } from './stub-file.js';

/** `hooks` is not among them: a skill never gets to choose a program that the host runs. */
const KEPT_FIELDS = [
  'argument-hint',
  'arguments',
  'allowed-tools',
  'disallowed-tools',
  'context',
  'agent',
  'model',
  'effort',
  'user-invocable',
];
const MAX_DESCRIPTION_CHARS = 200;

/** The skills that the host cannot start by itself. */
export function commandSkills(view: HostView): Entry[] {
  return view.snapshot.winners('skill').filter((skill) => !view.has(skill));
}

export function menuText({ description, name }: Entry): string {
  return shorten(description || name, MAX_DESCRIPTION_CHARS);
}

/** A command that only the user can start, and that so costs the model nothing. The host fills in its arguments. */
export function renderCommand(snapshot: Snapshot, skill: Entry): string {
  const { data, body } = readDocument(skill.path, snapshot.guardOf(skill), frontmatterOptionsOf(skill));
  const { bundleFolder } = snapshot.originOf(skill) ?? skill;
  const values = { ...placeholdersOf(snapshot.workspace, { ...skill, bundleFolder }), session: undefined };
  const fill = (value: unknown): unknown =>
    typeof value === 'string' ? fillPlaceholders(value, values) : Array.isArray(value) ? value.map(fill) : value;
  const kept = Object.entries(pickFields(data, KEPT_FIELDS)).map(([key, value]) => [key, fill(value)]);
  return printDocument(
    { description: menuText(skill), 'disable-model-invocation': true, ...Object.fromEntries(kept) },
    paragraphs([fillPlaceholders(trimBlankLines(body), values), `Skill folder: ${oneLine(folderOf(skill))}`]),
  );
}
