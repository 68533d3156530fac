import { groupBy } from '../../util/collections.js';
import { listSome, oneLine, paragraphs, plural } from '../../util/wording.js';
import type { BankArtifacts } from './artifacts.js';
import { type BankArtifact, type Bolt, type Intent, isActive } from './bank.js';
import type { BankProgress } from './progress.js';

const MAX_LINES = 40;

/** Gives one line to each piece of work in progress, and only a count or a name to finished work. */
export function describeBank(
  { phase, counts, recommendation }: BankProgress,
  artifacts: BankArtifacts,
  notes: readonly string[],
): string {
  const { intents, bolts, completedBolts, currentIntent, currentUnit, deploymentContext } = artifacts;
  const totals = [
    plural(counts.intents, 'intent'),
    plural(counts.units, 'unit'),
    `${plural(counts.stories, 'story', 'stories')} (${counts.finishedStories} finished)`,
    `${plural(counts.bolts, 'bolt')} (${counts.activeBolts} active)`,
    plural(counts.standards, 'standard'),
  ];
  return paragraphs(
    [
      `Phase: ${phase}. ${totals.join(', ')}.\nNext: the ${recommendation.role} role, to ${recommendation.reason}.`,
      section('Intents', intents?.map(describeIntent)),
      currentIntent &&
        section(
          `Units of the current intent, ${currentIntent.name}`,
          currentIntent.units.map((unit) => `${named(unit)}: ${tally(unit.stories)}`),
          'none',
        ),
      currentUnit &&
        section(
          `Stories of the current unit, ${currentUnit.intent}/${named(currentUnit)}`,
          currentUnit.stories.map(named),
          'none',
        ),
      currentIntent === null && counts.intents > 0 && 'No current intent: name one with --intent.',
      currentUnit === null && counts.units > 0 && 'No current unit: name one with --unit.',
      section('Active bolts', bolts?.filter(isActive).map(describeBolt)),
      completedBolts &&
        oneLine(
          `Completed bolts: ${
            listSome(
              completedBolts.map(({ name }) => name),
              MAX_LINES,
            ) || 'none'
          }.`,
        ),
      deploymentContext?.length === 0 && 'No deployment context has been written.',
      section('Notes', notes),
    ].map((block) => block ?? false),
  );
}

function section(title: string, lines: readonly string[] = [], empty = ''): string {
  if (lines.length === 0) return empty && `${oneLine(title)}: ${empty}.`;
  const rest = lines.length > MAX_LINES ? [`and ${lines.length - MAX_LINES} more`] : [];
  return [`${oneLine(title)}:`, ...[...lines.slice(0, MAX_LINES), ...rest].map((line) => `- ${oneLine(line)}`)].join(
    '\n',
  );
}

function named({ name, status }: BankArtifact): string {
  return `${name} (${status})`;
}

function describeIntent(intent: Intent): string {
  return `${named(intent)}: ${plural(intent.units.length, 'unit')}, ${tally(intent.units.flatMap(({ stories }) => stories))}`;
}

function describeBolt(bolt: Bolt): string {
  return `${named(bolt)}${bolt.unit ? `, unit ${bolt.unit}` : ''}${bolt.stage ? `, at stage ${bolt.stage}` : ''}`;
}

function tally(stories: readonly BankArtifact[]): string {
  const statuses = [...groupBy(stories, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
  return `${plural(stories.length, 'story', 'stories')}${stories.length > 0 ? ` (${statuses.join(', ')})` : ''}`;
}
