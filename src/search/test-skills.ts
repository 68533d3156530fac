import { isOffered, offeredSkills } from '../disclosure/offered.js';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import type { Database } from '../fs/sqlite.js';
import type { Entry } from '../items/item.js';
import { STARTER_REQUESTS_FILE } from '../items/starters.js';
import type { Snapshot } from '../registry/snapshot.js';
import { compareText, unique } from '../util/collections.js';
import { HALVES } from './index-state.js';
import type { ExampleRequest } from './requests.js';
import { halfOf, skillTextOnDisk } from './skill-text.js';
import { parseRequest, rankRequest, worthOffering } from './suggest.js';
import { type IndexListeners, withIndex } from './with-index.js';

export interface TestOptions {
  /** The share of its requests, from 0 to 1, that each skill must get right. Without it, the result is always `ok`. */
  readonly min?: number;
}

export interface Miss extends ExampleRequest {
  /** The skill that came first. Null where none matched. */
  readonly winner: string | null;
}

export interface SkillTest {
  readonly id: string;
  readonly passed: number;
  readonly failed: number;
  readonly misses: readonly Miss[];
}

export interface TestReport {
  readonly ok: boolean;
  readonly skills: readonly SkillTest[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Asks each skill's own example requests. Without names, it tests every offered skill that has some. */
export async function testSkills(
  snapshot: Snapshot,
  names: readonly string[] = [],
  { min }: TestOptions = {},
  listeners?: IndexListeners,
): Promise<TestReport> {
  if (min !== undefined && !(min >= 0 && min <= 1)) {
    throw new SkillfoldError('USAGE', 'the least rate is not between 0 and 1', { hint: 'Give it as 0.8 or as 80%.' });
  }
  const diagnostics: Diagnostic[] = [];
  const entries =
    names.length > 0 ? unique(names.map((name) => snapshot.resolve('skill', name))) : offeredSkills(snapshot);
  const tested = entries.flatMap((entry) => {
    const requests = skillTextOnDisk(snapshot, entry).requests((problem) => diagnostics.push(problem));
    if (names.length > 0 && (requests.length === 0 || !isOffered(entry, snapshot)))
      diagnostics.push(untestable(entry, requests.length > 0));
    return requests.length > 0 || names.length > 0 ? { id: entry.id, requests } : [];
  });

  const misses = new Map<ExampleRequest, Miss | undefined>();
  for (const without of HALVES) {
    const cases = tested.flatMap(({ id, requests }) =>
      requests.flatMap((request) => (halfOf(request) === without ? { id, request } : [])),
    );
    const judge = (database: Database): void => {
      for (const { id, request } of cases) misses.set(request, missOf(database, id, request));
    };
    if (cases.length > 0) await withIndex(snapshot, judge, { ...listeners, without });
  }
  const skills = tested
    .map(({ id, requests }) => {
      const missed = requests.flatMap((request) => misses.get(request) ?? []);
      return { id, passed: requests.length - missed.length, failed: missed.length, misses: missed };
    })
    .sort((a, b) => compareText(a.id, b.id));
  // A gate that had nothing to test, or could not read a file, has not been passed.
  const isSound = skills.length > 0 && diagnostics.every(({ severity }) => severity !== 'error');
  const ok = min === undefined || (isSound && skills.every(({ passed, failed }) => passed / (passed + failed) >= min));
  return { ok, skills, diagnostics };
}

/** A request that needs the skill must put it first. One that does not must not have it offered first. */
function missOf(database: Database, id: string, request: ExampleRequest): Miss | undefined {
  const query = parseRequest(request.query);
  const ranking = rankRequest(database, query);
  const winner = (request.shouldTrigger ? ranking.hits : worthOffering(ranking, query))[0]?.id ?? null;
  return (winner === id) === request.shouldTrigger ? undefined : { ...request, winner };
}

function untestable({ id, path }: Entry, isHidden: boolean): Diagnostic {
  const problem = isHidden
    ? { message: `${id} is hidden, so no request finds it`, hint: 'It loads by name or by manifest.' }
    : {
        message: `${id} has no example requests`,
        hint: `Write [{"query": "…", "should_trigger": true}] in its ${STARTER_REQUESTS_FILE}. Placeholders do not count.`,
      };
  return warningAt(path, { code: 'untestable', ...problem });
}
