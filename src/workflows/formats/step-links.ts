import { isMarkdown } from '../../items/kinds.js';
import { isRecord, unique } from '../../util/collections.js';
import type { Step } from '../definition.js';

export interface StepLink {
  readonly key: string;
  /** The target's base name. Its folders are ignored, as they are full of variables and often out of date. */
  readonly file: string;
}

const MENTION = /(?<![\w-])step[-_][\w.-]{1,120}?\.md\b/gi;

/** The step files that a step's frontmatter names: `nextStepFile`, `altStepFile` and their like. */
export function linksOf({ values }: Step): StepLink[] {
  return Object.entries(values)
    .filter(([key]) => /step|^next$/i.test(key) && !/^(?:this|steps?Completed|last)/i.test(key))
    .flatMap(([key, value]) =>
      (isRecord(value) ? Object.values(value) : [value].flat())
        .filter((target) => typeof target === 'string' && isMarkdown(target))
        .map((target) => ({ key, file: String(target).split(/[/\\]/).at(-1) ?? '' })),
    );
}

/** The step files that a text names. Prose names earlier and other steps too, so this never sets the order. */
export function mentionsIn(text: string): string[] {
  return unique(text.match(MENTION) ?? []);
}
