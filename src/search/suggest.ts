import type { Budget } from '../disclosure/budget.js';
import { describeSkills } from '../disclosure/catalog-formats.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { countUse } from '../disclosure/context.js';
import { type Disclosure, disclose, discloseWith } from '../disclosure/disclosure.js';
import type { Database } from '../fs/sqlite.js';
import type { Entry } from '../items/item.js';
import { isStopWord, keywordsAmong, wordsOf } from '../text/words.js';
import { countSkills, type Hit, rank } from './rank.js';
import { checkQuery, matchesOf, type ScoredItem, toScoredItem } from './search.js';
import { parseQuery, type Query } from './terms.js';
import { type IndexListeners, withIndex } from './with-index.js';

/** The descriptions of the few skills that may fit a request. The text is empty when none does. */
export interface Suggestion extends Disclosure {
  readonly items: readonly ScoredItem[];
}

const MAX_SUGGESTIONS = 3;
/** About what one telling word gives at most, so that it takes two. */
const MIN_SCORE = 12.5;
/** A longer text has more words that match by chance, so from this many keywords on it must score more. */
const USUAL_KEYWORDS = 16;
const MAX_LENGTH_FACTOR = 3;
/** A short request that all but names the best skill needs only this share of that. */
const NAMED_FACTOR = 0.75;
/** A skill with less than this share of the best score is no rival to it. */
const MIN_SHARE_OF_BEST = 0.4;
// Among thousands of skills some score well on any words, so there the best must also lead the fiftieth.
const CROWD_RANK = 50;
const MIN_LEAD = 13;
const MIN_CROWD = 1000;
const FULL_CROWD = 8000;
const MAX_REQUEST_CHARS = 4000;

export function parseRequest(text: string): Query {
  const query = parseQuery(text, MAX_REQUEST_CHARS);
  // Dates, times and line numbers would match a skill by chance.
  const hasNoNumber = ({ match }: { match: string }): boolean => !/[" ]\d+[" ]/.test(match);
  return { ...query, keywords: query.keywords.filter(hasNoNumber), details: query.details.filter(hasNoNumber) };
}

export interface Ranking {
  /** The best few, whether or not they are good enough to offer. */
  readonly hits: readonly Hit[];
  /** Whether the first stands out from the many that match by chance. */
  readonly standsOut: boolean;
}

export function rankRequest(database: Database, query: Query): Ranking {
  const total = countSkills(database);
  const hits = rank(database, query, {
    limit: total < MIN_CROWD ? MAX_SUGGESTIONS : CROWD_RANK,
    isThorough: false,
    total,
  });
  const lead = (hits[0]?.score ?? 0) - (hits[CROWD_RANK - 1]?.score ?? 0);
  const standsOut = total < MIN_CROWD || lead >= MIN_LEAD * Math.min(1, total / FULL_CROWD);
  return { hits: hits.slice(0, MAX_SUGGESTIONS), standsOut };
}

/** Those that are worth a model's attention. */
export function worthOffering({ hits, standsOut }: Ranking, { keywords, words }: Query): Hit[] {
  const best = hits[0]?.score ?? 0;
  const count = keywords.filter(({ match }) => !/\d/.test(match)).length;
  const lengthFactor = Math.min(MAX_LENGTH_FACTOR, Math.max(1, Math.sqrt(count / USUAL_KEYWORDS)));
  const least = MIN_SCORE * lengthFactor * (isMentioned(hits[0]?.name ?? '', words) ? NAMED_FACTOR : 1);
  return best < least || !standsOut ? [] : hits.filter(({ score }) => score >= best * MIN_SHARE_OF_BEST);
}

/** Whether the request has half of the words of a name, in any of their forms. */
function isMentioned(name: string, words: readonly string[]): boolean {
  const parts = keywordsAmong(wordsOf(name));
  const isThere = (part: string): boolean =>
    words.some((word) => word === part || (word.length >= 4 && part.startsWith(word)));
  return parts.length > 0 && parts.filter(isThere).length * 2 >= parts.length;
}

/** Adjusts a suggestion for a host, which has a listing and a tool of its own. */
interface SuggestionHosting {
  /** The best skill is offered whatever it costs. */
  readonly budget: Budget;
  readonly loadHint: (skills: readonly Entry[]) => string;
  /** Whether the model has this description already, so that the name is enough. */
  readonly isDescribed: (skill: Entry) => boolean;
}

/** L1 for one request. It loads nothing, and in a session it leaves out what was offered or loaded before. */
export async function suggest(
  context: DisclosureContext,
  text: string,
  listeners?: IndexListeners,
  hosting?: SuggestionHosting,
): Promise<Suggestion> {
  const { snapshot, hints, ledger } = context;
  checkQuery(text);
  const query = parseRequest(text);
  const hasKeywords = query.words.some((word) => !isStopWord(word));
  const offer = (database: Database): Hit[] => worthOffering(rankRequest(database, query), query);
  const hits = hasKeywords ? await withIndex(snapshot, offer, listeners) : [];
  const unseen = matchesOf(snapshot, hits).filter(({ entry }) => !entry.hidden && !ledger?.hasSeen(entry.id));
  if (unseen.length === 0) return discloseWith('', { items: [] });

  const all = unseen.map(({ entry }) =>
    hosting?.isDescribed(entry) ? `- ${snapshot.names('skill').addressOf(entry)}` : describeSkills(snapshot, [entry]),
  );
  const loadHint = hosting?.loadHint(unseen.map(({ entry }) => entry)) ?? hints.load();
  const question = `Before you start, decide yes or no for each skill: does it fit this request? Load each yes with ${loadHint}. It may be that none fits.`;
  const lines = all.filter(
    (_, at) => at === 0 || (hosting?.budget.fits([question, ...all.slice(0, at + 1)].join('\n')) ?? true),
  );
  const matches = unseen.slice(0, lines.length);
  for (const [at, { entry }] of matches.entries())
    ledger?.record('suggestion', entry.id, disclose(at === 0 ? `${question}\n${lines[0]}` : (lines[at] ?? '')));
  countUse(
    context,
    'suggest',
    matches.map(({ entry }) => entry),
  );
  return discloseWith([question, ...lines].join('\n'), { items: matches.map(toScoredItem) });
}
