import { didYouMean, nearNames } from '../errors/near-names.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { findHeadings, trimBlankLines } from '../text/markdown.js';
import { firstMatches } from '../util/collections.js';
import { formatCount, listSome } from '../util/wording.js';

export interface Section {
  readonly title: string;
  readonly level: number;
  /** The file's line number of the heading. */
  readonly line: number;
  /** The titles of the enclosing sections, outermost first. */
  readonly parents: readonly string[];
  /** The heading and all that is under it, subsections included. */
  readonly text: string;
}

const MAX_SECTIONS = 100_000;

export function findSections(markdown: string): Section[] {
  const { body, bodyLine } = locateFrontmatter(markdown, { firstLineOnly: true });
  const headings = findHeadings(body, MAX_SECTIONS + 1);
  if (headings.length > MAX_SECTIONS) {
    throw new SkillfoldError(
      'LIMIT_EXCEEDED',
      `the number of headings is past the limit of ${formatCount(MAX_SECTIONS)}`,
      { hint: 'Read the file without its sections, or split it.' },
    );
  }
  const starts = new Map(headings.map(({ line }) => [line, 0]));
  for (
    let [line, offset] = [1, 0];
    offset > 0 || line === 1;
    [line, offset] = [line + 1, body.indexOf('\n', offset) + 1]
  ) {
    if (starts.has(line)) starts.set(line, offset);
  }
  const sections: { title: string; level: number; line: number; parents: string[]; end?: number }[] = [];
  const open: typeof sections = [];
  for (const heading of headings) {
    for (let last = open.at(-1); last && last.level >= heading.level; last = open.at(-1)) {
      last.end = starts.get(heading.line);
      open.pop();
    }
    const section = { ...heading, parents: open.map(({ title }) => title) };
    sections.push(section);
    open.push(section);
  }
  return sections.map(({ end, line, ...section }) => ({
    ...section,
    line: line + bodyLine - 1,
    text: trimBlankLines(body.slice(starts.get(line), end)),
  }));
}

/** Picks by title, by link anchor, as `Parent > Title`, or as `Title @LINE` where nothing else tells two apart. */
export function pickSection(sections: readonly Section[], wanted: string, file: string): Section {
  const key = comparable(wanted);
  const tests: ((section: Section) => boolean)[] = [
    ({ title }) => title === wanted.replace(/^#+ +/, '').trim(),
    ({ title, line }) => wanted === `${title} @${line}`,
    ({ title }) => key !== '' && comparable(title) === key,
    ({ title, parents }) =>
      key !== '' && parents.some((_, from) => comparable([...parents.slice(from), title].join('')) === key),
  ];
  const matches = firstMatches(sections, tests);
  const [only] = matches;
  if (only && matches.length === 1) return only;

  if (only) {
    const nested = matches.map(({ parents, title }) => [...parents.slice(-1), title].join(' > '));
    const isDistinct = new Set(nested).size === nested.length && matches.every(({ parents }) => parents.length > 0);
    const candidates = isDistinct ? nested : matches.map(({ title, line }) => `${title} @${line}`);
    throw new SkillfoldError('AMBIGUOUS', `${file} has ${matches.length} sections called "${wanted}"`, {
      hint: `Ask for one of: ${listSome(
        candidates.map((candidate) => `"${candidate}"`),
        12,
      )}.`,
      candidates,
    });
  }
  const candidates = nearNames(
    wanted,
    sections.map(({ title }) => title),
  );
  throw new SkillfoldError('NOT_FOUND', `${file} has no section "${wanted}"`, {
    hint: didYouMean(
      candidates.map((title) => `"${title}"`),
      'Its outline shows the sections.',
    ),
    candidates,
  });
}

function comparable(title: string): string {
  return title
    .toLowerCase()
    .replace(/^#+ |[^\p{L}\p{N}#+]/gu, '')
    .replace(/^#/, '');
}
