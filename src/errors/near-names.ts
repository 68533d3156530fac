import { distance } from 'fastest-levenshtein';
import { compareText, unique } from '../util/collections.js';

const MAX_SUGGESTIONS = 3;
const MAX_NAME_LENGTH = 200;

/** The known names that are closest to a mistyped one, best first. Only ever for a hint. */
export function nearNames(typed: string, known: Iterable<string>): string[] {
  const wanted = typed.toLowerCase();
  if (wanted.length > MAX_NAME_LENGTH) return [];
  const tolerance = Math.max(1, Math.round(wanted.length / 4));
  const near: { name: string; edits: number }[] = [];
  for (const name of unique(known)) {
    const full = name.toLowerCase();
    const edits = Math.min(distance(wanted, full), distance(unqualified(wanted), unqualified(full)));
    const isTransposed = edits === 2 && [...wanted].sort().join('') === [...full].sort().join('');
    if (edits <= tolerance || isTransposed || (wanted.length >= 3 && full.includes(wanted))) near.push({ name, edits });
  }
  near.sort((a, b) => a.edits - b.edits || compareText(a.name, b.name));
  return near.slice(0, MAX_SUGGESTIONS).map(({ name }) => name);
}

/** `Did you mean a or b?`, or the fallback when nothing is near. */
export function didYouMean(near: readonly string[], fallback: string): string {
  return near.length > 0 ? `Did you mean ${near.join(' or ')}?` : fallback;
}

export function unqualified(name: string): string {
  return name.slice(name.lastIndexOf(':') + 1);
}

const MAX_SUGGESTING_PROBLEMS = 20;

/** As `nearNames`, for the problems of one file. Each search goes through all names, so only the first few get one. */
export function suggester(known: () => Iterable<string>): (typed: string) => string[] {
  let count = 0;
  return (typed) => (count++ < MAX_SUGGESTING_PROBLEMS ? nearNames(typed, known()) : []);
}
