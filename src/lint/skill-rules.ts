import { basename, join } from 'node:path';
import { findSections } from '../disclosure/sections.js';
import { type Diagnostic, skippedFileWarning, warningAt } from '../errors/diagnostics.js';
import type { Guard } from '../fs/guard.js';
import { readBytes, readText } from '../fs/read-file.js';
import { listItemFiles } from '../items/files.js';
import { type Entry, folderOf } from '../items/item.js';
import { isSkillFile } from '../items/kinds.js';
import { isMaterialFolder } from '../items/layout.js';
import { PLACEHOLDERS } from '../items/starters.js';
import type { Snapshot } from '../registry/snapshot.js';
import { parseRequests } from '../search/requests.js';
import { requestFilesOf } from '../search/skill-text.js';
import { type Document, readDocument } from '../text/frontmatter/read.js';
import { countTokens } from '../text/tokens/count.js';
import { formatCount } from '../util/wording.js';
import { invisibleTextIn } from './invisible-text.js';
import { checkLinks, checkScripts } from './links.js';
import { checkSpec } from './spec-rules.js';

const MAX_BODY_TOKENS = 5000;
const MAX_SECTIONS_NAMED = 5;

export function checkSkill(snapshot: Snapshot, skill: Entry): Diagnostic[] {
  const guard = snapshot.guardOf(skill);
  const document = readDocument(skill.path, guard);
  const files = listItemFiles(skill, guard).files;
  return [
    ...checkSpec(skill, document, readText(skill.path, guard).text),
    ...checkLength(skill.path, document),
    ...checkLinks(skill, document, files),
    ...checkScripts(skill, document, files),
    ...checkPlaceholders(skill, document, guard),
    ...files.flatMap((file) => checkFile(snapshot, skill, file, guard)),
  ];
}

function checkLength(path: string, { body, bodyLine }: Document): Diagnostic[] {
  const tokens = countTokens(body);
  if (tokens <= MAX_BODY_TOKENS) return [];
  const message = `its body takes ${formatCount(tokens)} tokens on every load, past the advised ${formatCount(MAX_BODY_TOKENS)}`;
  const sections = sectionsToMove(body, tokens);
  const hint = `Move ${sections.join(', ') || 'what only some uses need'} to files in references/, and say when to read each.`;
  return [warningAt(path, { code: 'body-too-long', message, hint, line: bodyLine })];
}

/** The largest sections, until the rest would fit. The title, under which nearly all lies, is passed over. */
function sectionsToMove(body: string, total: number): string[] {
  const sections = findSections(body).map((section) => ({ ...section, tokens: countTokens(section.text) }));
  const wrappers = sections.filter(({ tokens }) => tokens > total * 0.9).map(({ title }) => title);
  const candidates = sections
    .filter(({ title, parents }) => !wrappers.includes(title) && parents.every((parent) => wrappers.includes(parent)))
    .sort((a, b) => b.tokens - a.tokens);
  const chosen: string[] = [];
  let left = total;
  for (const { title, tokens } of candidates.slice(0, MAX_SECTIONS_NAMED)) {
    if (left <= MAX_BODY_TOKENS) break;
    chosen.push(`"${title}" (${formatCount(tokens)})`);
    left -= tokens;
  }
  return chosen;
}

function checkFile(snapshot: Snapshot, skill: Entry, file: string, guard: Guard): Diagnostic[] {
  const path = join(folderOf(skill), file);
  const found = invisibleTextIn(path, guard);
  if (!isSkillFile(basename(file)) || file.split('/').some(isMaterialFolder)) return found;
  if (snapshot.names('skill').entries.some((other) => other.path === path)) return found;
  const message = `lies inside the skill ${skill.id}, so it is never found`;
  return [
    ...found,
    warningAt(path, { code: 'nested-skill', message, hint: 'Move its folder out, beside that skill.' }),
  ];
}

/** What `new` wrote, and nobody has replaced. Also reports a file of requests that cannot be read. */
function checkPlaceholders(skill: Entry, { fields }: Document, guard: Guard): Diagnostic[] {
  const found = requestFilesOf(skill).flatMap((path): Diagnostic[] => {
    try {
      const isUntouched = parseRequests(readBytes(path, guard), path, []).some(({ query }) =>
        PLACEHOLDERS.request.test(query),
      );
      const hint = 'Write real requests, and try them with `skillfold test`.';
      return isUntouched
        ? [warningAt(path, { code: 'placeholder', message: 'still has a placeholder request', hint })]
        : [];
    } catch (error) {
      return [skippedFileWarning(path, error)];
    }
  });
  if (!PLACEHOLDERS.description.test(skill.description)) return found;
  const line = fields.find(({ key }) => key === 'description')?.line;
  const hint = 'Say what the skill does and when to use it.';
  return [
    warningAt(skill.path, { code: 'placeholder', message: 'its description is still the placeholder', hint, line }),
    ...found,
  ];
}
