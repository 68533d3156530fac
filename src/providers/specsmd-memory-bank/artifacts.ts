import { posix } from 'node:path';
import type { ProvidedFile } from '../provider.js';
import { type Bank, type Bolt, type Intent, isActive, isFinished, type Unit } from './bank.js';
import type { Focus } from './focus.js';
import type { BankRole } from './role.js';
import type { WantedFile } from './wanted-files.js';

export type BankFile = ProvidedFile | null;

/** Each role gets a subset of these fields. An artifact that the bank lacks is null or empty. */
export interface BankArtifacts {
  readonly intents?: readonly Intent[];
  /** All bolts for the master role, and only the active ones for construction. */
  readonly bolts?: readonly Bolt[];
  readonly completedBolts?: readonly Bolt[];
  readonly currentIntent?:
    | (Intent & { readonly requirements: BankFile; readonly systemContext: BankFile; readonly unitsOverview: BankFile })
    | null;
  readonly currentUnit?: (Unit & { readonly brief: BankFile }) | null;
  /** `techStack`, `codingStandards` and `architecture`, and any other by its file's name in camel case. */
  readonly standards?: Readonly<Record<string, BankFile>>;
  readonly deploymentContext?: readonly ProvidedFile[];
  /** What context-config.yaml names for the role. */
  readonly context: readonly ProvidedFile[];
}

export interface Contents extends Focus {
  readonly bank: Bank;
  readonly intents: readonly Intent[];
  readonly bolts: readonly Bolt[];
  readonly standards: readonly string[];
  readonly wanted: readonly WantedFile[];
}

/** The files that are loaded for a role, those that are only listed, and a function that builds its artifacts. */
interface Selection {
  readonly given: readonly string[];
  readonly listed: readonly string[];
  artifacts(file: (path: string) => BankFile): Omit<BankArtifacts, 'context'>;
}

const MAIN_STANDARDS = { techStack: null, codingStandards: null, architecture: null };

export const SELECTIONS: Readonly<Record<BankRole, (contents: Contents) => Selection>> = {
  master: ({ intents, bolts, standards }) => ({
    given: [],
    listed: standards,
    artifacts: (file) => ({ intents, bolts, standards: byKey(standards, file) }),
  }),

  inception({ intents, intent }) {
    const given = intent ? ['requirements', 'system-context', 'units'].map((name) => `${intent.path}/${name}.md`) : [];
    return {
      given,
      listed: [],
      artifacts(file) {
        const [requirements = null, systemContext = null, unitsOverview = null] = given.map(file);
        return { intents, currentIntent: intent ? { ...intent, requirements, systemContext, unitsOverview } : null };
      },
    };
  },

  construction({ unit, bolts, standards, wanted }) {
    const brief = `${unit?.path}/unit-brief.md`;
    const relevant = standards.filter(
      (path) => keyOf(path) in MAIN_STANDARDS || wanted.some((one) => one.path === path),
    );
    return {
      given: unit ? [brief] : [],
      listed: [...(unit?.stories ?? []).map(({ path }) => path), ...relevant],
      artifacts: (file) => ({
        currentUnit: unit ? { ...unit, brief: file(brief) } : null,
        standards: byKey(relevant, file),
        bolts: bolts.filter(isActive),
      }),
    };
  },

  operations({ bank, bolts, standards }) {
    const all = bank.filesBelow(bank.schema.operations);
    return {
      given: bank.filesIn(bank.schema.operations),
      listed: [...all, ...standards],
      artifacts: (file) => ({
        completedBolts: bolts.filter(isFinished),
        deploymentContext: all.flatMap((path) => file(path) ?? []),
        standards: byKey(standards, file),
      }),
    };
  },
};

function byKey(paths: readonly string[], file: (path: string) => BankFile): BankArtifacts['standards'] {
  return { ...MAIN_STANDARDS, ...Object.fromEntries(paths.map((path) => [keyOf(path), file(path)])) };
}

function keyOf(path: string): string {
  const stem = posix.parse(path).name.toLowerCase();
  return stem === 'system-architecture'
    ? 'architecture'
    : stem.replace(/[-_ ]+(.)/g, (_, letter: string) => letter.toUpperCase());
}
