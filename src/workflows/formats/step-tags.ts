import { type Diagnostic, warningAt } from '../../errors/diagnostics.js';
import { markdownLines, trimBlankLines } from '../../text/markdown.js';
import { paragraphs } from '../../util/wording.js';
import { inlineStep, type Step } from '../definition.js';

interface Tag {
  readonly isClosing: boolean;
  readonly attributes: string;
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly isCode: boolean;
}

interface Span {
  readonly opening: Tag;
  end: number;
}

// An XML parser would reject the Markdown around the tags. The first alternative skips comments.
const TAG = /<!--(?:(?!<!--)[\s\S])*?-->|(?<!`)<(\/?)step(?=[\s>])((?:[^<>"]|"[^"\n]{0,500}"){0,500}|[^<>]{0,500})>/gi;
const WRAPPER = /^[ \t]*<\/?workflow(?:[ \t][^<>\n]*)?>[ \t]*$/gim;

/** Cuts a text at its `<step n="…">` tags, in their order. A text without any is one step. */
export function splitAtStepTags(
  text: string,
  path: string,
  firstLine = 1,
): { instructions: string; steps: Step[]; diagnostics: Diagnostic[] } {
  const spans = findSpans(findTags(text), text.length);
  const tidy = (start: number, end?: number): string => trimBlankLines(text.slice(start, end).replace(WRAPPER, ''));
  const [first] = spans;
  if (!first) {
    const whole = inlineStep({ id: '1', title: '', path, line: firstLine, body: tidy(0) });
    return { instructions: '', steps: whole.body === '' ? [] : [whole], diagnostics: [] };
  }
  const steps = spans.map(({ opening, end }, index) =>
    inlineStep({
      id: attribute(opening, 'n') || String(index + 1),
      title: attribute(opening, 'goal') || attribute(opening, 'title'),
      path,
      line: firstLine + opening.line - 1,
      // Text between two steps, such as a heading or a condition, belongs to the second.
      body: tidy(spans[index - 1]?.end ?? opening.start, end),
    }),
  );
  const instructions = paragraphs([tidy(0, first.opening.start), tidy(spans.at(-1)?.end ?? 0)]);
  return { instructions, ...withDistinctIds(steps) };
}

/** A run's state names steps by id, so a repeated one gets a suffix. */
export function withDistinctIds(written: readonly Step[]): { steps: Step[]; diagnostics: Diagnostic[] } {
  const counts = new Map<string, number>();
  const diagnostics: Diagnostic[] = [];
  const steps = written.map((step) => {
    const count = (counts.get(step.id) ?? 0) + 1;
    counts.set(step.id, count);
    if (count === 1) return step;
    const id = `${step.id}~${count}`;
    const message = `an earlier step is numbered ${step.id} too, so this one runs as ${id}`;
    diagnostics.push(warningAt(step.path, { code: 'duplicate-step', message, hint: 'Renumber it.', line: step.line }));
    return { ...step, id };
  });
  return { steps, diagnostics };
}

function findTags(text: string): Tag[] {
  const lines = markdownLines(text);
  let line = { number: 0, isCode: false, end: 0 };
  return [...text.matchAll(TAG)].flatMap(({ 0: whole, 1: slash, 2: attributes, index }) => {
    while (line.end <= index) {
      const { value } = lines.next();
      line = { ...value, end: line.end + value.text.length + 1 };
    }
    if (attributes === undefined) return [];
    const place = { start: index, end: index + whole.length, line: line.number, isCode: line.isCode };
    return { isClosing: slash === '/', attributes, ...place };
  });
}

/** A step ends at its closing tag, or where that was forgotten, at the next step. */
function findSpans(tags: readonly Tag[], length: number): Span[] {
  const spans: Span[] = [];
  let open: Span | undefined;
  let openExamples = 0;
  // Tags in a code fence are examples, unless the whole workflow is fenced or a fence was left open.
  let fencesCount = tags.some(({ isCode }) => !isCode);
  for (const tag of tags) {
    const isFenced = tag.isCode && fencesCount;
    if (isFenced && (!tag.isClosing || openExamples > 0)) {
      openExamples += tag.isClosing ? -1 : 1;
      continue;
    }
    if (isFenced && open) fencesCount = false;
    if (open) open.end = tag.isClosing ? tag.end : tag.start;
    open = tag.isClosing ? undefined : { opening: tag, end: length };
    if (open) spans.push(open);
    openExamples = 0;
  }
  return spans;
}

function attribute({ attributes }: Tag, name: string): string {
  const match = new RegExp(`\\s${name}\\s*=\\s*(?:["“]([^"”]*)|'([^']*)|([^\\s/]+))`, 'i').exec(attributes);
  return (match?.[1] ?? match?.[2] ?? match?.[3] ?? '').trim();
}
