import { groupBy, unique } from '../../util/collections.js';
import type { Sequence, Step, Transitions } from '../definition.js';
import { linksOf, mentionsIn } from './step-links.js';

const RESUME_SLUG = /^(?:continue|continuation|resume)\b/;
const RESUME_LINK = /^(?:continue|resume)/i;
const MAIN_LINK = /^next_?(?:step_?(?:file)?)?$/i;
const NEXT_LINK = /^next/i;
const ANY_LINK = /./;

/**
 * Orders step files. A step's frontmatter links decide what follows it. Without links, the next number follows: its
 * unlettered step (02) and then each lettered one (02b), or a choice among the lettered if it has only those.
 */
export class StepFileSequence implements Sequence {
  readonly steps: readonly Step[];
  readonly resume: Step | undefined;
  /** Each stage holds the alternative steps for one position. A run takes one of them. */
  private readonly stages: readonly (readonly Step[])[];

  /** `files` come sorted by number and letter. */
  constructor(
    readonly name: string,
    files: readonly Step[],
  ) {
    const resumeFiles = files.flatMap((file) => linkedFiles(file, RESUME_LINK));
    const isResume = ({ id, letter, slug }: Step): boolean =>
      letter !== '' && (RESUME_SLUG.test(slug) || resumeFiles.includes(id));
    this.resume = files.find(isResume);
    this.steps = files.filter((step) => !isResume(step));
    this.stages = this.findStages();
  }

  transitionsFrom(step?: Step): Transitions {
    if (!step) return { next: this.stages[0] ?? this.steps, detours: [] };
    const declared = this.declaredNext(step);
    const next = declared.length > 0 ? declared : this.nextStage(step);

    const alternatives = next.flatMap((target) => this.stageOf(target) ?? []);
    const skippedSiblings = this.after(step).filter(
      (other) =>
        other.number === step.number &&
        declared.some((target) => this.after(other).includes(target) && target.number === step.number),
    );
    const mentioned = this.named(step, mentionsIn(step.body));
    // If a step has no links and its text never names the next file, allow the later steps that the text does name.
    const trustsProse = declared.length === 0 && !next.some((target) => mentioned.includes(target));
    const fromProse = mentioned.filter(({ number }) => trustsProse || number === undefined);

    const detours = new Set([...alternatives, ...skippedSiblings, ...this.linked(step, ANY_LINK), ...fromProse]);
    return { next, detours: this.after(step).filter((other) => detours.has(other) && !next.includes(other)) };
  }

  private findStages(): Step[][] {
    const onMainPath = new Set(this.steps.flatMap((step) => this.declaredNext(step)));
    const sideSteps = this.steps.flatMap((step) => this.linked(step, ANY_LINK)).filter((step) => !onMainPath.has(step));
    const numbered = this.steps.filter(({ number }) => number !== undefined);
    return [...groupBy(numbered, ({ number }) => number).values()].flatMap((group) => {
      const plain = group.filter(({ letter }) => letter === '');
      // Steps with the same number that link to each other run in sequence, so they are not alternatives.
      const chained = group.flatMap((step) => this.declaredNext(step));
      const first = (plain.length > 0 ? plain : group).filter((step) => !chained.includes(step));
      const inserted =
        plain.length > 0 ? group.filter((step) => !first.includes(step) && !sideSteps.includes(step)) : [];
      return [first, ...inserted.map((step) => [step])].filter((stage) => stage.length > 0);
    });
  }

  private stageOf(step: Step): readonly Step[] | undefined {
    return this.stages.find((stage) => stage.includes(step));
  }

  /** An unnumbered step stands outside the order, and ends the run. */
  private nextStage(step: Step): readonly Step[] {
    const following = this.after(this.stageOf(step)?.at(-1) ?? step).find((later) => this.stageOf(later));
    return (following && this.stageOf(following)) ?? [];
  }

  private declaredNext(step: Step): Step[] {
    const main = this.linked(step, MAIN_LINK);
    return main.length > 0 ? main : this.linked(step, NEXT_LINK);
  }

  private linked(step: Step, keys: RegExp): Step[] {
    return this.named(step, linkedFiles(step, keys));
  }

  /** Only later steps count, since a link that leads back would have a run go round for ever. */
  private named(step: Step, files: readonly string[]): Step[] {
    return unique(
      files.flatMap((file) => this.after(step).find(({ id }) => id.toLowerCase() === file.toLowerCase()) ?? []),
    );
  }

  private after(step: Step): Step[] {
    return this.steps.slice(this.steps.indexOf(step) + 1);
  }
}

function linkedFiles(step: Step, keys: RegExp): string[] {
  return linksOf(step).flatMap(({ key, file }) => (keys.test(key) ? file : []));
}
