import { groupBy, unique } from '../../core/collections.js';
import type { Sequence, Step, Ways } from '../definition.js';
import { linksOf, mentionsIn } from './step-links.js';

const RESUME_SLUG = /^(?:continue|continuation|resume)\b/;
const MAIN_LINK = /^next_?(?:step_?(?:file)?)?$/i;
const RESUME_LINK = /^(?:continue|resume)/i;

/**
 * Orders step files, which come sorted by number and letter. A step's own links go first. Without any, the next number
 * follows: its plain step and then each lettered one, or where it has no plain step, a choice between the lettered.
 */
export function orderSteps(name: string, files: readonly Step[]): Sequence {
  const resumeFiles = files.flatMap(linksOf).flatMap(({ key, file }) => (RESUME_LINK.test(key) ? file : []));
  const isResume = ({ id, letter, slug }: Step): boolean =>
    letter !== '' && (RESUME_SLUG.test(slug) || resumeFiles.includes(id));
  const steps = files.filter((step) => !isResume(step));
  const positions = new Map(steps.map((step, index) => [step.id.toLowerCase(), index]));

  /** A link that leads back would have a run go round for ever. */
  const ahead = (step: Step, names: readonly string[]): Step[] =>
    names.flatMap((file) => {
      const index = positions.get(file.toLowerCase()) ?? -1;
      return index > (positions.get(step.id.toLowerCase()) ?? 0) ? (steps[index] ?? []) : [];
    });
  const linked = (step: Step, keys: RegExp): Step[] =>
    ahead(
      step,
      linksOf(step).flatMap(({ key, file }) => (keys.test(key) ? file : [])),
    );
  const declaredNext = (step: Step): Step[] => {
    const main = linked(step, MAIN_LINK);
    return unique(main.length > 0 ? main : linked(step, /^next/i));
  };

  const onMainPath = new Set(steps.flatMap(declaredNext));
  const asides = new Set(steps.flatMap((step) => linked(step, /./)).filter((step) => !onMainPath.has(step)));
  const stages = stagesOf(steps, asides, declaredNext);
  const stageOf = new Map(stages.flatMap((stage) => stage.map((step) => [step, stage])));

  const nextInOrder = (step: Step): readonly Step[] => {
    if (step.number === undefined) return [];
    const last = stageOf.get(step)?.at(-1) ?? step;
    const following = steps.slice(steps.indexOf(last) + 1).find((later) => stageOf.has(later));
    return (following && stageOf.get(following)) ?? [];
  };
  const isBeyond = (other: Step, targets: readonly Step[]): boolean =>
    targets.some((target) => declaredNext(target).includes(other) && target.number === other.number);
  const waysAfter = (step?: Step): Ways => {
    if (!step) return { next: stages[0] ?? steps, detours: [] };
    const declared = declaredNext(step);
    const next = declared.length > 0 ? declared : nextInOrder(step);
    const mentioned = ahead(step, mentionsIn(step.body));
    // Prose that leads past the next step, and never names that one, may know better than the file names do.
    const isBypassed = declared.length === 0 && !next.some((target) => mentioned.includes(target));
    const others = [
      ...next.flatMap((target) => stageOf.get(target) ?? []),
      ...steps.filter(({ number }) => declared.some((target) => target.number === number && number === step.number)),
      ...linked(step, /./),
      ...mentioned.filter(({ number }) => isBypassed || number === undefined),
    ].filter((other) => steps.indexOf(other) > steps.indexOf(step) && !isBeyond(other, declared));
    return { next, detours: unique(others).filter((other) => !next.includes(other)) };
  };
  return { name, steps, resume: files.find(isResume), waysAfter };
}

/** Each stage holds the steps that stand in one place, of which a run takes one. */
function stagesOf(steps: readonly Step[], asides: ReadonlySet<Step>, declaredNext: (step: Step) => Step[]): Step[][] {
  const numbers = groupBy(steps, ({ number }) => number);
  numbers.delete(undefined);
  return [...numbers.values()].flatMap((group) => {
    const plain = group.filter(({ letter }) => letter === '');
    // Steps of one number that lead to each other are no alternatives.
    const chained = new Set(group.flatMap(declaredNext));
    const first = (plain.length > 0 ? plain : group).filter((step) => !chained.has(step));
    const inserted = plain.length > 0 ? group.filter((step) => !first.includes(step) && !asides.has(step)) : [];
    return [first, ...inserted.map((step) => [step])].filter((stage) => stage.length > 0);
  });
}
