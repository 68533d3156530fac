import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fillPlaceholders } from '../disclosure/placeholders.js';
import { type Diagnostic, errorAt, type Problem, warningAt } from '../errors/diagnostics.js';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { decodePath } from '../fs/paths.js';
import { allowedFolders } from '../items/files.js';
import { type Entry, folderOf } from '../items/item.js';
import type { Document } from '../text/frontmatter/read.js';
import { markdownLines } from '../text/markdown.js';
import { unique } from '../util/collections.js';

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
  for (const { text, number, isCode } of markdownLines(body)) {
    for (const [, mention, bracketed, bare, defined] of isCode ? [] : text.matchAll(CODE_OR_LINK)) {
      const target = toPath(mention ?? bracketed ?? bare ?? defined ?? '', skill);
      const isPointer =
        mention === undefined
          ? /[./]/.test(target) && !NOT_RELATIVE.test(target)
          : REFERENCE.test(target) && POINTING.test(text);
      if (!isPointer || allowedFolders(skill).some((base) => existsSync(join(base, target)))) continue;
      if (mention !== undefined && isInNeighbour(skill, target, body)) continue;
      const hint = didYouMean(nearNames(target, files), 'Add the file, or correct the path.');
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

/** Whether the file belongs to a skill beside this one, which the text names. */
function isInNeighbour(skill: Entry, target: string, body: string): boolean {
  const names = unique(body.match(/(?<=`)[a-z\d-]{1,64}(?=`)/g) ?? []);
  return names.some((name) => existsSync(join(folderOf(skill), '..', name, target)));
}
