// The filterable, sortable table. Its data comes from ../tables.ts, and is only ever set as text.
const MAX_INITIAL_ROWS = 25;
const NAME_COLUMN = -1;

const tables = JSON.parse(document.querySelector('#tables').textContent);
const filter = document.querySelector('#filter');
const more = document.querySelector('#more');
const head = document.querySelector('thead tr');
const body = document.querySelector('tbody');
const compareNames = new Intl.Collator('en', { numeric: true }).compare;

let table;
let order;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function chooseTable(index) {
  table = tables[index];
  const headings = ['Name', ...table.columns].map((title, at) => {
    const button = element('button', { type: 'button', onclick: () => sortBy(at - 1) }, title);
    return element('th', { scope: 'col' }, button);
  });
  head.replaceChildren(...headings);
  order = undefined;
  sortBy(table.columns.length - 1);
}

/** Names sort ascending and counts descending. Sorting by the same column again reverses the order. */
function sortBy(column) {
  const isAscending = order?.column === column ? !order.isAscending : column === NAME_COLUMN;
  order = { column, isAscending };
  const compare = (a, b) =>
    column === NAME_COLUMN ? compareNames(a.name, b.name) : a.counts[column] - b.counts[column];
  table.rows.sort((a, b) => (isAscending ? compare(a, b) : compare(b, a)));
  for (const heading of head.children) heading.ariaSort = null;
  head.children[column + 1].ariaSort = isAscending ? 'ascending' : 'descending';
  showRows(MAX_INITIAL_ROWS);
}

/** The rows that contain every word of the filter. An exact name match comes first. */
function matchingRows() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const rows = table.rows.filter(({ name, detail }) => {
    const text = `${name} ${detail}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return rows.sort((a, b) => (b.name === filter.value) - (a.name === filter.value));
}

function showRows(maxRows) {
  const rows = matchingRows();
  const shown = rows.slice(0, maxRows);
  const fragment = document.createDocumentFragment();
  for (const row of shown) fragment.append(drawRow(row));
  body.replaceChildren(fragment);
  more.hidden = shown.length === rows.length;
  const kind = table.title.toLowerCase();
  document.querySelector('#shown').textContent =
    rows.length > 0
      ? `${table.title}: ${formatCount(shown.length)} of ${formatCount(rows.length)}`
      : `No ${kind}${table.rows.length > 0 ? ' match' : ''}.`;
}

function drawRow({ name, detail, counts }) {
  const heading = element('th', { scope: 'row' }, element('b', {}, name), element('small', { title: detail }, detail));
  return element('tr', { tabIndex: -1 }, heading, ...counts.map((count) => element('td', {}, formatCount(count))));
}

function formatCount(count) {
  return count.toLocaleString('en');
}

filter.addEventListener('input', () => showRows(MAX_INITIAL_ROWS));
more.addEventListener('click', () => {
  const shown = body.rows.length;
  showRows(shown * 4);
  // The button has moved down or disappeared, so focus goes to the first new row.
  body.rows[shown].focus();
});
for (const radio of document.querySelectorAll('[name=table]')) {
  radio.addEventListener('change', () => chooseTable(radio.value));
}
chooseTable(0);
