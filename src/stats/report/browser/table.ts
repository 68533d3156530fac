import { formatCount } from '../../../util/wording.js';
import type { ReportData, Row, Table } from '../shapes.js';
import { element, find, linkTo, radios } from './dom.js';
import { setState, stateOf, watch } from './state.js';

const INITIAL_ROWS = 25;
const NAME = 'Name';
const compareNames = new Intl.Collator('en', { numeric: true }).compare;

interface Order {
  readonly column: string;
  readonly isAscending: boolean;
}

/** Only the rows that are shown become elements, since ten thousand would make filtering slow. */
export function showTables({ tables, panels }: ReportData): void {
  const filter = find<HTMLInputElement>('#filter');
  const body = find<HTMLTableSectionElement>('tbody');
  const descriptions = new Map(panels.map(({ kind, id, description }) => [`${kind} ${id}`, description]));
  const describe = ({ opens, name }: Row): string => descriptions.get(`${opens?.kind} ${name}`) ?? '';
  const showTab = radios(find('#tabs'), tables, (tab) => setState({ tab, rows: null }));

  filter.addEventListener('input', () => setState({ q: filter.value || null, rows: null }, true));
  find('#more').addEventListener('click', () => {
    const shown = body.rows.length;
    setState({ rows: String(shown * 4) }, true);
    // The button has moved down or disappeared, so focus goes to the first new row.
    body.rows[shown]?.focus();
  });
  watch(['tab', 'q', 'sort', 'rows'], () => {
    const table = tables.find(({ key }) => key === stateOf('tab')) ?? tables[0];
    if (!table) return;
    const order = orderOf(table);
    filter.value = stateOf('q') ?? '';
    const rows = matching(sorted(table, order), filter.value, describe);
    const shown = rows.slice(0, Number(stateOf('rows')) || INITIAL_ROWS);
    // A narrow screen has room for one column of figures.
    const main = table.columns.indexOf(order && order.column !== NAME ? order.column : (table.sortedBy ?? 'L2'));
    showTab(table.key);
    drawHead(table, order, main);
    body.replaceChildren();
    for (const row of shown) body.append(drawRow(row, row.detail || describe(row), main));
    find('#table-note').textContent = table.note ?? '';
    find('#more').hidden = shown.length === rows.length;
    find('#shown').textContent =
      rows.length > 0
        ? `${table.title}: ${formatCount(shown.length)} of ${formatCount(rows.length)}`
        : table.rows.length > 0
          ? 'Nothing matches.'
          : 'None.';
  });
}

/** The state lists the columns that were sorted by, the latest first. Each table takes the first that it has. */
function chosenOrders(): Order[] {
  const written = stateOf('sort')?.split(',') ?? [];
  return written.map((one) => ({ column: one.replace(/^-/, ''), isAscending: !one.startsWith('-') }));
}

function orderOf({ columns, sortedBy }: Table): Order | undefined {
  const chosen = chosenOrders().find(({ column }) => column === NAME || columns.includes(column));
  return chosen ?? (sortedBy === undefined ? undefined : { column: sortedBy, isAscending: false });
}

/** Names sort ascending and counts descending. Sorting by the same column again reverses the order. */
function sortBy(column: string, current: Order | undefined): void {
  const isAscending = current?.column === column ? !current.isAscending : column === NAME;
  const orders = [{ column, isAscending }, ...chosenOrders().filter((other) => other.column !== column)];
  setState({ sort: orders.map((order) => `${order.isAscending ? '' : '-'}${order.column}`).join() }, true);
}

function sorted({ rows, columns }: Table, order: Order | undefined): readonly Row[] {
  if (!order) return rows;
  const at = columns.indexOf(order.column);
  const compare = (a: Row, b: Row): number =>
    at < 0 ? compareNames(a.name, b.name) : (a.counts[at] ?? 0) - (b.counts[at] ?? 0);
  return rows.toSorted((a, b) => (order.isAscending ? compare(a, b) : compare(b, a)));
}

/** The rows that hold every word. Exact names come first, then names that hold the words, then the rest. */
function matching(rows: readonly Row[], query: string, describe: (row: Row) => string): readonly Row[] {
  const wanted = query.trim().toLowerCase().normalize('NFC');
  if (wanted === '') return rows;
  const words = wanted.split(/\s+/);
  const holdsAll = (text: string): boolean => words.every((word) => text.includes(word));
  const rankOf = (row: Row): number => {
    const name = row.name.toLowerCase();
    if ([name, name.slice(name.indexOf(':') + 1)].some((form) => form === wanted || form === words.join('-'))) return 0;
    if (holdsAll(name)) return 1;
    return holdsAll(`${name} ${row.detail} ${describe(row)}`.toLowerCase()) ? 2 : -1;
  };
  const ranked = rows.map((row) => ({ row, rank: rankOf(row) })).filter(({ rank }) => rank >= 0);
  return ranked.sort((a, b) => a.rank - b.rank).map(({ row }) => row);
}

function drawHead({ columns }: Table, order: Order | undefined, main: number): void {
  const head = find('thead tr');
  const focused = head.contains(document.activeElement) ? document.activeElement?.textContent : undefined;
  head.replaceChildren();
  for (const [at, column] of [NAME, ...columns].entries()) {
    const button = element('button', { type: 'button', onclick: () => sortBy(column, order) }, column);
    const ariaSort = order?.column !== column ? null : order.isAscending ? 'ascending' : 'descending';
    head.append(element('th', { scope: 'col', ariaSort, className: at - 1 === main ? 'main' : '' }, button));
    if (column === focused) button.focus();
  }
  const select = find<HTMLSelectElement>('#sort');
  select.replaceChildren(...[NAME, ...columns].map((value) => element('option', { value }, `Sort by ${value}`)));
  select.value = order?.column ?? '';
  select.onchange = () => sortBy(select.value, order);
}

function drawRow({ name, counts, opens }: Row, detail: string, main: number): HTMLElement {
  // A row that opens no panel shows its whole text.
  const heading = [
    element('b', {}, opens ? linkTo(opens, name) : name),
    element('small', { className: opens ? 'cut' : '' }, detail),
  ];
  const cells = counts.map((count, at) => element('td', { className: at === main ? 'main' : '' }, formatCount(count)));
  return element('tr', { tabIndex: -1 }, element('th', { scope: 'row' }, ...heading), ...cells);
}
