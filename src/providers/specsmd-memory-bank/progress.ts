import { plural } from '../../util/wording.js';
import { type Bolt, type Intent, isActive, isFinished } from './bank.js';
import type { BankRole } from './role.js';

export interface BankProgress {
  readonly hasIntents: boolean;
  readonly hasUnits: boolean;
  readonly hasBolts: boolean;
  readonly hasStandards: boolean;
  readonly phase: 'none' | 'inception' | 'construction' | 'operations';
  readonly counts: Readonly<
    Record<'intents' | 'units' | 'stories' | 'finishedStories' | 'bolts' | 'activeBolts' | 'standards', number>
  >;
  /** Which role should work next, and on what. */
  readonly recommendation: { readonly role: BankRole; readonly reason: string };
}

export function progressOf(intents: readonly Intent[], bolts: readonly Bolt[], standards: number): BankProgress {
  const units = intents.flatMap((intent) => intent.units);
  const stories = units.flatMap((unit) => unit.stories);
  const counts = {
    intents: intents.length,
    units: units.length,
    stories: stories.length,
    finishedStories: stories.filter(isFinished).length,
    bolts: bolts.length,
    activeBolts: bolts.filter(isActive).length,
    standards,
  };
  const phase = phaseOf(counts, bolts.some(isFinished));
  return {
    hasIntents: counts.intents > 0,
    hasUnits: counts.units > 0,
    hasBolts: counts.bolts > 0,
    hasStandards: standards > 0,
    phase,
    counts,
    recommendation: { role: phase === 'none' ? 'inception' : phase, reason: reasonFor(phase, counts) },
  };
}

function phaseOf({ intents, stories }: BankProgress['counts'], hasFinishedBolt: boolean): BankProgress['phase'] {
  if (intents === 0) return 'none';
  if (stories === 0) return 'inception';
  return hasFinishedBolt ? 'operations' : 'construction';
}

function reasonFor(phase: BankProgress['phase'], { units, activeBolts }: BankProgress['counts']): string {
  const active = plural(activeBolts, 'active bolt');
  switch (phase) {
    case 'none':
      return 'write the first intent';
    case 'inception':
      return units > 0 ? 'write the stories of each unit' : 'split the intents into units and stories';
    case 'construction':
      return activeBolts > 0 ? `work through ${active}` : 'plan a bolt for the stories, and build it';
    case 'operations':
      return `deploy the finished bolts${activeBolts > 0 ? `; construction still has ${active}` : ''}`;
  }
}
