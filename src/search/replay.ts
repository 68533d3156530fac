import type { Diagnostic } from '../errors/diagnostics.js';
import type { Database } from '../fs/sqlite.js';
import type { Snapshot } from '../registry/snapshot.js';
import { groupBy, unique } from '../util/collections.js';
import { listSome, oneLine, plural, shorten } from '../util/wording.js';
import { HALVES } from './index-state.js';
import { halfOf, type SkillText } from './skill-text.js';
import { parseRequest, rankRequest } from './suggest.js';
import { offeredTexts, updateIndex } from './update-index.js';
import { withIndex } from './with-index.js';

/** A newcomer takes a request only when it beats the skill that had it by this factor. Less is noise. */
const MIN_MARGIN = 1.15;
const MAX_REQUESTS_PER_SKILL = 20;
const MAX_REPLAYED_REQUESTS = 2000;
const MAX_QUOTED_CHARS = 80;

interface Regression {
  readonly from: string;
  readonly by: string;
  readonly query: string;
}

/**
 * Asks the library's example requests before and after a change, and names the skills whose requests a new or changed
 * skill would take. `incoming` has all the offered skills that each changing source would have.
 */
export async function replayRequests(
  snapshot: Snapshot,
  incoming: ReadonlyMap<string, readonly SkillText[]>,
): Promise<Diagnostic[]> {
  const before = offeredTexts(snapshot);
  const staying = before.filter(({ source }) => source === null || !incoming.has(source));
  const taken = new Set(staying.map(({ id }) => id));
  const newcomers = [...incoming.values()].flat().filter(({ id }) => !taken.has(id));
  if (newcomers.length === 0) return [];
  const isNewcomer = new Set(newcomers.map(({ id }) => id));
  const cases = before
    .filter(({ id }) => taken.has(id) || isNewcomer.has(id))
    .flatMap((skill) =>
      skill
        .requests()
        .filter(({ shouldTrigger }) => shouldTrigger)
        .slice(0, MAX_REQUESTS_PER_SKILL)
        .map((request, turn) => ({ id: skill.id, request, turn })),
    )
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MAX_REPLAYED_REQUESTS);

  const regressions: Regression[] = [];
  for (const without of HALVES) {
    const asked = cases.filter(({ request }) => halfOf(request) === without);
    const compare = (database: Database): Regression[] => {
      const won = asked.filter(
        ({ id, request }) => rankRequest(database, parseRequest(request.query)).hits[0]?.id === id,
      );
      database.exec('SAVEPOINT replay');
      try {
        updateIndex(database, [...staying, ...newcomers], '', { without });
        return won.flatMap(({ id, request: { query } }) => {
          const { hits } = rankRequest(database, parseRequest(query));
          const [first] = hits;
          const own = (hits.find((hit) => hit.id === id) ?? hits.at(-1))?.score ?? 0;
          const isTaken =
            first &&
            first.id !== id &&
            isNewcomer.has(first.id) &&
            (first.score >= own * MIN_MARGIN || hits.length === 1);
          return isTaken ? { from: id, by: first.id, query } : [];
        });
      } finally {
        database.exec('ROLLBACK TO replay');
      }
    };
    if (asked.length > 0) regressions.push(...(await withIndex(snapshot, compare, { without })));
  }

  const known = groupBy(cases, ({ id }) => id);
  return [...groupBy(regressions, ({ from }) => from)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([id, lost]) => ({
      severity: 'warning',
      code: 'takes-requests',
      message: `${listSome(unique(lost.map(({ by }) => by)), 3)} would take ${lost.length} of the ${plural(known.get(id)?.length ?? 0, 'example request')} of ${id}, such as "${shorten(oneLine(lost[0]?.query ?? ''), MAX_QUOTED_CHARS)}"`,
      hint: 'Exclude the newcomer, or sharpen the description that loses.',
    }));
}
