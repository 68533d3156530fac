import { firstMatches } from '../../util/collections.js';
import { listSome } from '../../util/wording.js';
import { type BankArtifact, type Bolt, type Intent, isActive, type Unit } from './bank.js';
import type { BankRequest } from './role.js';

export interface Focus {
  readonly intent: Intent | undefined;
  readonly unit: Unit | undefined;
  readonly notes: readonly string[];
}

const MAX_LISTED_NAMES = 20;

/** The intent and unit being worked on: the caller's, else those of the bolt that is furthest along. */
export function findFocus(intents: readonly Intent[], bolts: readonly Bolt[], request: BankRequest): Focus {
  const notes: string[] = [];
  const pick = <Found extends BankArtifact>(
    kind: string,
    name: string | null | undefined,
    among: readonly Found[],
  ): Found | undefined => {
    if (!name) return undefined;
    const matches = called(name, among);
    const paths = listSome(
      matches.map(({ path }) => path),
      MAX_LISTED_NAMES,
    );
    const known =
      listSome(
        among.map((other) => other.name),
        MAX_LISTED_NAMES,
      ) || 'none';
    if (matches.length > 1) notes.push(`The ${kind} "${name}" could mean ${paths}. Name it in full, with its intent.`);
    if (matches.length === 0) notes.push(`There is no ${kind} "${name}". There are: ${known}.`);
    return matches.length === 1 ? matches[0] : undefined;
  };

  const asked = pick('intent', request.intent, intents);
  if (request.intent && !asked) return { intent: undefined, unit: undefined, notes };
  const active = bolts.filter((bolt) => !request.unit && isActive(bolt) && (!asked || belongsTo(bolt, asked, intents)));
  const bolt =
    active.find(({ status }) => /progress/.test(status)) ??
    active.find(({ status }) => status !== 'blocked') ??
    active[0];
  const intent = asked ?? pick('intent', bolt?.intent, intents);
  const unit = pick(
    'unit',
    request.unit || bolt?.unit,
    (intent ? [intent] : intents).flatMap(({ units }) => units),
  );
  return { intent: intent ?? intents.find(({ name }) => name === unit?.intent), unit, notes };
}

function belongsTo(bolt: Bolt, intent: Intent, intents: readonly Intent[]): boolean {
  return bolt.intent === null
    ? called(bolt.unit ?? '', intent.units).length > 0
    : called(bolt.intent, intents).includes(intent);
}

/** Finds artifacts by name. Files refer to them both with and without the folder's numeric prefix. */
function called<Found extends BankArtifact>(written: string, among: readonly Found[]): Found[] {
  const bare = (name: string): string => name.toLowerCase().replace(/^\d+-/, '');
  return firstMatches(among, [
    ({ name }) => name === written,
    ({ name }) => bare(name) === bare(written),
    ({ name }) => /^\d+$/.test(written) && Number.parseInt(name, 10) === Number(written),
  ]);
}
