import type { Diagnostic } from '../../errors/diagnostics.js';
import { decodeText } from '../../fs/decode.js';
import type { Entry } from '../../items/item.js';
import { unique } from '../../util/collections.js';
import { quoteShell } from '../../util/escape.js';
import { listSome, plural } from '../../util/wording.js';
import { commandForTier } from '../../workspace/scope-commands.js';
import type { BackendOptions } from '../backends/backend.js';

const MAX_NAMED = 12;
/** A name in code marks, after a plugin or a slash, with a hyphen in it, or before the word "skill". */
const MENTION =
  /`[/$]?(?:[\w-]{1,64}:)?([\w-]{1,64})`|(?:\w:|\s\/|\.\.\/)([\w-]{1,64})|(?<![\w-])(\w{1,64}(?:-\w{1,64}){1,12})|(?<![\w-])(\w{1,64})\*{0,2} skill\b/g;

/** A skill that another merely names may not be needed, so it is reported and not added. */
export function siblingWarnings(
  { config: { name, from, only = [], exclude }, scope }: Pick<BackendOptions, 'config' | 'scope'>,
  chosen: readonly Entry[],
  others: readonly string[],
  read: (entry: Entry) => Buffer,
): Diagnostic[] {
  const isLeftOut = (other: string): boolean =>
    !exclude?.includes(other) && !chosen.some((entry) => entry.name === other);
  const missing = new Set(only.length > 0 ? others.filter(isLeftOut) : []);
  const mentions = (missing.size > 0 ? chosen : []).flatMap((entry) => {
    const text = entry.kind === 'skill' ? (decodeText(read(entry))?.text ?? '') : '';
    return [...text.matchAll(MENTION)].flatMap((match) =>
      match
        .slice(1)
        .filter((word) => missing.has(word))
        .map((sibling) => ({ by: entry.name, sibling })),
    );
  });
  const [names, namers] = [unique(mentions.map(({ sibling }) => sibling)).sort(), unique(mentions.map(({ by }) => by))];
  if (names.length === 0) return [];
  const add = `add ${quoteShell(from)} --name ${quoteShell(name)} --only ${quoteShell(names.join(','))}`;
  return [
    {
      severity: 'warning',
      code: 'named-siblings',
      message: `${name}: ${listSome(namers, 3)} ${namers.length === 1 ? 'names' : 'name'} ${plural(names.length, 'skill')} that you have not taken: ${listSome(names, MAX_NAMED)}`,
      hint: `If they are needed, run \`${commandForTier(scope.tier, add)}\`.`,
    },
  ];
}
