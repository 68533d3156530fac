import { plural, shorten } from '../../util/wording.js';
import type { Levels, Stats } from '../shapes.js';
import { allLevels, NO_PLUGIN } from '../summary.js';
import { choice, html, Markup } from './markup.js';

/** What browser/table.js shows. It starts sorted by the last column. */
interface Table {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly { name: string; detail: string; counts: readonly number[] }[];
}

const LEVEL_COLUMNS = ['L1', 'L2', 'L3', 'Total'];
const MAX_DETAIL_CHARS = 300;

/** Rows are embedded as JSON and only those shown become elements, since ten thousand would make filtering slow. */
export function tableSection(stats: Stats): Markup {
  const tables = tablesOf(stats);
  const titles = tables.map(({ title }) => title);
  // Without a "<", no text can end the script element or open a comment in it.
  const data = new Markup(JSON.stringify(tables).replaceAll('<', '\\u003c'));
  return html`<section aria-labelledby="table-title">
<header><h2 id="table-title">Every item</h2>
<input id="filter" type="search" placeholder="Filter by name or description" aria-label="Filter" autocomplete="off">
${choice('table', 'Kind of item', titles)}</header>
<noscript><p>The table needs JavaScript. <code>skillfold stats --json</code> has the same figures.</p></noscript>
<div class="scroller"><table aria-labelledby="table-title"><thead><tr></tr></thead><tbody></tbody></table></div>
<footer><p id="shown" role="status"></p><button id="more" type="button" hidden>Show more</button></footer>
<script id="tables" type="application/json">${data}</script>
</section>`;
}

function tablesOf({ skills, plugins, agents, workflows, files }: Stats): Table[] {
  const row = (name: string, detail: string, counts: readonly number[]): Table['rows'][number] => ({
    name,
    detail: shorten(detail, MAX_DETAIL_CHARS),
    counts,
  });
  const byLevel = (levels: Levels): number[] => [levels.l1, levels.l2, levels.l3, allLevels(levels)];
  return [
    {
      title: 'Skills',
      columns: LEVEL_COLUMNS,
      rows: skills.map((skill) => row(skill.id, skill.description, byLevel(skill))),
    },
    {
      title: 'Plugins',
      columns: LEVEL_COLUMNS,
      rows: plugins.map((plugin) => row(plugin.name ?? NO_PLUGIN, plural(plugin.skills, 'skill'), byLevel(plugin))),
    },
    {
      title: 'Agents',
      columns: ['Own', 'L1', 'L2', 'L3, unread', 'Activation'],
      rows: agents.map(({ id, description, instructions, l1, l2, l3, activation }) =>
        row(id, description, [instructions, l1, l2, l3, activation]),
      ),
    },
    {
      title: 'Workflows',
      columns: ['Steps', 'Largest step', 'Whole'],
      rows: workflows.map(({ id, description, steps, largestStep, whole }) =>
        row(id, description, [steps, largestStep, whole]),
      ),
    },
    { title: 'Files', columns: ['L3'], rows: files.map(({ file, skill, tokens }) => row(file, skill, [tokens])) },
  ];
}
