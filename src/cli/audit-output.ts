import { isAbsolute } from 'node:path';
import type { AuditedItem, Fact } from '../audit/fact.js';
import type { Gain } from '../audit/gains.js';
import { describeGain, factKey } from '../audit/gains.js';
import { groupBy, unique } from '../util/collections.js';
import { firstLines, formatCount, listSome, oneLine, paragraphs, plural, shorten } from '../util/wording.js';
import type { FactKind } from '../workspace/fact-kinds.js';
import { FACT_KINDS, FACTS, RARE_KINDS } from '../workspace/fact-kinds.js';
import { formatSarif } from './sarif.js';
import type { Terminal } from './terminal.js';
import { displayPath } from './terminal.js';

/** Up to this many facts, each is listed under its item. */
const MAX_LISTED_FACTS = 50;
const MAX_RARE_FACTS = 8;
const MAX_COMMON_VALUES = 4;
const MAX_MARKDOWN_ROWS = 30;
const CAVEAT = 'These are facts, not a verdict. Only a reader can judge what the text tells a model to do.';

type Row = Fact & { readonly id: string };

export function describeAudit({ out, isVerbose }: Terminal, items: readonly AuditedItem[]): string {
  const rows = rowsOf(items);
  const byItem = items
    .filter(({ facts }) => facts.length > 0 || items.length <= MAX_RARE_FACTS)
    .map(({ id, license, facts }) =>
      [
        `${out.paint('cyan', id)} (${license ?? 'no licence'})`,
        ...facts.map(
          (fact) =>
            `  ${out.paint(RARE_KINDS.includes(fact.kind) ? 'red' : 'bold', fact.kind)} ${fact.value} ${out.paint('dim', `at ${placeOf(fact)}`)}`,
        ),
      ].join('\n'),
    );
  if (isVerbose || items.length === 1 || rows.length <= MAX_LISTED_FACTS)
    return paragraphs([...byItem, `${headline(items)}\n${CAVEAT}`]);

  const sections = byKind(rows).map(([kind, group]) => {
    const isRare = RARE_KINDS.includes(kind);
    const [lines, limit] = isRare
      ? [group.map((row) => `${row.id}: ${shorten(row.value, 90)} ${out.paint('dim', placeOf(row))}`), MAX_RARE_FACTS]
      : [valueLines(kind, group), MAX_COMMON_VALUES];

    return [
      out.paint(isRare ? 'red' : 'bold', titleOf(kind, group)),
      ...firstLines(lines, limit).map((line) => `  ${line}`),
    ].join('\n');
  });
  return paragraphs([
    headline(items),
    ...sections,
    `${CAVEAT}\n--verbose lists every fact. For one item, run \`skillfold audit NAME\` or give its path.`,
  ]);
}

export function auditAsMarkdown(items: readonly AuditedItem[]): string {
  // In a code span, a stranger's text can be neither markup nor a mention.
  const code = (text: string): string => `\`${oneLine(text).replaceAll('`', "'").replaceAll('|', '\\|')}\``;
  const sections = byKind(rowsOf(items)).map(([kind, group]) => {
    const lines = group
      .slice(0, MAX_MARKDOWN_ROWS)
      .map((row) => `| ${code(row.id)} | ${code(row.value)} | ${code(placeOf(row))} |`);
    const more = group.length > lines.length && `And ${formatCount(group.length - lines.length)} more.`;
    return paragraphs([
      `### ${titleOf(kind, group)}`,
      ['| Item | Fact | Where |', '|---|---|---|', ...lines].join('\n'),
      more,
    ]);
  });
  return paragraphs(['## Skillfold audit', headline(items, code), ...sections, CAVEAT]);
}

export function auditAsSarif(items: readonly AuditedItem[]): string {
  // A plugin's fact is one result, however many items share it.
  const shared = groupBy(rowsOf(items), (row) => `${factKey(row)} ${row.path}`);
  return formatSarif(
    [...shared.values()].map((group) => {
      const [{ kind, value, path, line }] = group as [Row];
      return {
        rule: kind,
        title: FACTS[kind][1],
        level: RARE_KINDS.includes(kind) ? 'warning' : 'note',
        message: `${listSome(
          group.map(({ id }) => id),
          3,
        )}: ${FACTS[kind][0]}: ${value}`,
        path,
        line,
      };
    }),
  );
}

/** The first lines of what an update gains, the rarest first. */
export function describeGains(gains: readonly Gain[], isVerbose: boolean): string[] {
  const rank = ({ facts: [first] }: Gain): number => (first ? FACT_KINDS.indexOf(first.kind) : 0);
  // A plugin's hooks and scripts are facts of each of its items, and are told once.
  const groups = groupBy(
    gains.toSorted((a, b) => rank(a) - rank(b)),
    ({ id, ...rest }) => (isVerbose ? id : '') + JSON.stringify(rest),
  );
  const shown = [...groups.values()].slice(0, isVerbose ? undefined : MAX_RARE_FACTS) as [Gain, ...Gain[]][];
  const more = gains.length - shown.flat().length;
  return [
    ...shown.map(
      ([first, ...others]) =>
        `! ${describeGain(
          first,
          others.map(({ id }) => id),
        )}`,
    ),
    ...(more > 0 ? [`! and ${plural(more, 'more item')}; --verbose lists them`] : []),
  ];
}

function rowsOf(items: readonly AuditedItem[]): Row[] {
  return items.flatMap(({ id, facts }) => facts.map((fact) => ({ ...fact, id })));
}

function byKind(rows: readonly Row[]): [FactKind, Row[]][] {
  const rank = ([kind, group]: [FactKind, Row[]]): number =>
    (RARE_KINDS.includes(kind) ? 0 : rows.length) + idsIn(group).length;
  return [...groupBy(rows, ({ kind }) => kind)].sort((a, b) => rank(a) - rank(b));
}

/** Where values repeat, the widest first for tools, and else the commonest. Where they do not, the items with the most. */
function valueLines(kind: FactKind, rows: readonly Row[]): string[] {
  if (kind === 'script' || kind === 'hidden-comment')
    return [
      listSome(
        [...groupBy(rows, ({ id }) => id)]
          .sort(([, a], [, b]) => b.length - a.length)
          .map(([id, { length }]) => `${id} (${length})`),
        MAX_COMMON_VALUES,
      ),
    ];
  const weight = ([value, group]: [string, Row[]]): number =>
    (/^Bash(?:\(\*\))?$|^permissionMode/.test(value) ? rows.length : 0) + idsIn(group).length;
  const values = [...groupBy(rows, ({ value }) => value)].sort((a, b) => weight(b) - weight(a));
  return values.map(([value, group]) => `${shorten(value, 70)}  (in ${listSome(idsIn(group), 1)})`);
}

function idsIn(rows: readonly Row[]): string[] {
  return unique(rows.map(({ id }) => id));
}

function titleOf(kind: FactKind, rows: readonly Row[]): string {
  return `${FACTS[kind][1]}: ${plural(idsIn(rows).length, 'item')}`;
}

function placeOf({ path, line }: Fact): string {
  return `${isAbsolute(path) ? displayPath(path) : path}:${line}`;
}

function headline(items: readonly AuditedItem[], quote = (text: string): string => text): string {
  const licenses = [...groupBy(items, ({ license }) => license ?? 'none given')].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const withFacts = items.filter(({ facts }) => facts.length > 0).length;
  return `${plural(items.length, 'item')}, ${formatCount(withFacts)} with something to report. Licences: ${
    listSome(
      licenses.map(([name, { length }]) => `${quote(name)} (${formatCount(length)})`),
      8,
    ) || 'none'
  }.`;
}
