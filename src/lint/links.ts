import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fillPlaceholders } from '../disclosure/placeholders.js';
import { type Diagnostic, errorAt, type Problem, warningAt } from '../errors/diagnostics.js';
import { didYouMean, suggester } from '../errors/near-names.js';
import { decodePath, gitRootOf, isFolder } from '../fs/paths.js';
import { allowedFolders } from '../items/files.js';
import { type Entry, folderOf } from '../items/item.js';
import type { Document } from '../text/frontmatter/read.js';
import { markdownLines } from '../text/markdown.js';
import { once, unique } from '../util/collections.js';

const CODE_OR_LINK =
  /`([^`]{1,500})`|\]\((?:<([^<>]{1,500})>|([^\s()]{1,500}))(?: +["'][^()]{0,200})?\)|^ {0,3}\[[^\]^]{1,200}\]: +(\S+)$/g;
/** A URL, an anchor, a path from some root, or a pattern with a blank to fill. */
const NOT_RELATIVE = /^(?:[a-z][a-z\d+.-]*:|[#/~@]|www\.)|[{}<>*$[\]|]|\.\.\.|…/i;
const REFERENCE = /^(?:\.\/)?references?\/[\w./-]+\.\w+$/;
/** Skills about writing skills name such paths as examples, so a path counts only where it is listed or pointed to. */
const POINTING = /\b(?:see|read|refer to|consult|load|(?:lives?|found|is|are) in)\b|^\s*[-*|] +\**`/i;

/** Links to files that are not there, and `references/…` paths in inline code, which is how most skills point. */
export function checkLinks(skill: Entry, { body, bodyLine }: Document, files: readonly string[]): Diagnostic[] {
  const found: Diagnostic[] = [];
  const suggest = suggester(() => files);
  const neighbours = once(() => namedNeighbours(skill, body));
  for (const { text, number, isCode } of markdownLines(body)) {
    for (const [, mention, bracketed, bare, defined] of isCode ? [] : text.matchAll(CODE_OR_LINK)) {
      const target = toPath(mention ?? bracketed ?? bare ?? defined ?? '', skill);
      const isPointer =
        mention === undefined
          ? /[./]/.test(target) && !NOT_RELATIVE.test(target)
          : REFERENCE.test(target) && POINTING.test(text);
      if (!isPointer || allowedFolders(skill).some((base) => existsSync(join(base, target)))) continue;
      if (mention !== undefined && neighbours().some((folder) => existsSync(join(folder, target)))) continue;
      const hint = didYouMean(suggest(target), 'Add the file, or correct the path.');
      const problem: Problem = {
        code: 'broken-reference',
        message: `${target} does not exist`,
        hint,
        line: bodyLine + number - 1,
      };
      found.push((mention === undefined ? errorAt : warningAt)(skill.path, problem));
    }
  }
  return found;
}

function toPath(written: string, skill: Entry): string {
  const path = fillPlaceholders(written, { skill: '.', plugin: skill.bundleFolder === null ? undefined : '.' });
  return decodePath(path.replace(/(?<=.)[#?].*/s, '')).replaceAll('\\', '/');
}

/** The folders beside the skill's that its text names. A file that it mentions may belong to one of those. */
function namedNeighbours(skill: Entry, body: string): string[] {
  const names = unique(body.match(/(?<=`)[a-z\d-]{1,64}(?=`)/g) ?? []);
  return names.map((name) => join(folderOf(skill), '..', name)).filter(isFolder);
}

const SCRIPT =
  /(?<![\w/.~-])(?:\$\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\}\/|\{baseDir\}\/|\.\/)?(scripts\/[\w./-]{1,200}\.(?:py|sh|[cm]?[jt]s|rb|ps1|R))\b/g;
const RUNNING = /\b(?:run|execute|use|call|see)\b/i;
const NO_INSTRUCTION = /\b(?:not|never|example|e\.g|such as)\b/i;

/** Scripts that it tells the model to run. Skills also name such paths in samples, which do not count. */
export function checkScripts(skill: Entry, { body, bodyLine }: Document, files: readonly string[]): Diagnostic[] {
  const bases = [...allowedFolders(skill), gitRootOf(folderOf(skill)) ?? folderOf(skill)];
  const suggest = suggester(() => files);
  const found = new Map<string, Diagnostic>();
  for (const { text, number, isCode } of markdownLines(body)) {
    for (const { 0: written, 1: script = '', index } of text.matchAll(SCRIPT)) {
      const before = text.slice(Math.max(0, index - 200), index);
      const isInstruction = isCode
        ? /^\s*(?:\$ )?(?:python3?|uv run|node|bash|sh) +"?$/.test(before)
        : RUNNING.test(before) && !NO_INSTRUCTION.test(text) && !before.endsWith('](');
      if (!isInstruction || found.has(script)) continue;
      if (bases.some((base) => existsSync(join(base, script))) || files.some((file) => file.endsWith(`/${script}`)))
        continue;
      const hint = didYouMean(suggest(script), 'Add the script, or correct the path.');
      found.set(
        script,
        warningAt(skill.path, {
          code: 'missing-script',
          message: `${written} does not exist`,
          hint,
          line: bodyLine + number - 1,
        }),
      );
    }
  }
  return [...found.values()];
}
