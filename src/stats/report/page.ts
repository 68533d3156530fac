import type { Snapshot } from '../../registry/snapshot.js';
import { version } from '../../util/build-info.js';
import { sha256 } from '../../util/sha256.js';
import { plural } from '../../util/wording.js';
import type { Stats } from '../shapes.js';
import { describeCut, describeHosts, describeLevels, describeLibrary, describeNoUsage, NO_PLUGIN } from '../summary.js';
import { agentSection } from './agent-bars.js';
import chartStyle from './browser/charts.css?raw';
import script from './browser/main.ts?script';
import pageStyle from './browser/page.css?raw';
import tableStyle from './browser/table.css?raw';
import { html, legend, Markup, stateLink } from './markup.js';
import { panelsOf } from './panels.js';
import { relativePaths } from './relative-paths.js';
import type { ReportData, Table } from './shapes.js';
import { itemTables, pruneTables } from './tables.js';

const MAX_NOTICE_LINES = 5;

/** Renders a self-contained page. It has no absolute paths, so it can be shared. */
export function renderPage(stats: Stats, snapshot: Snapshot): string {
  const { skills, agents } = stats;
  const relative = relativePaths(snapshot);
  const prunable = pruneTables(stats, relative);
  const data: ReportData = {
    skills: skills.map(({ id, name, plugin, l1, l2, l3 }) => ({ id, name, group: plugin ?? NO_PLUGIN, l1, l2, l3 })),
    tables: [...itemTables(stats), ...prunable],
    panels: panelsOf(stats, relative),
  };
  // Without a "<", no text can end the script element or open a comment in it.
  const json = new Markup(JSON.stringify(data).replaceAll('<', '\\u003c'));
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Where the context goes · Skillfold</title>
<style>${new Markup(pageStyle + chartStyle + tableStyle)}</style>
</head>
<body>
<main>
<p class="eyebrow"><b>Skillfold</b> ${describeLibrary(stats)}</p>
<h1>Where the context goes</h1>
<p class="lead">${skills.length > 0 ? describeHosts(stats) : html`No skills found. Write one with <code>skillfold new skill NAME</code>.`}</p>
${notices(stats, relative)}
<noscript><p class="notice">The map and the table need JavaScript. <code>skillfold stats --json</code> has the same figures.</p></noscript>
${skills.length > 0 && [levelCards(stats), pruneLinks(prunable, stats), mapSection()]}
${agents.length > 0 && agentSection(agents)}
${tableSection()}
<p class="note">Token counts are estimates, and differ between models. Made by Skillfold ${version}.</p>
</main>
<dialog id="panel" aria-labelledby="panel-title"></dialog>
<div id="tooltip" role="tooltip" hidden></div>
<script id="data" type="application/json">${json}</script>
<script type="module">${new Markup(script)}</script>
</body>
</html>
`.source;
}

function notices({ agents, diagnostics }: Stats, relative: (text: string) => string): Markup[] {
  const broken = agents
    .filter(({ problems }) => problems.length > 0)
    .map(({ id, problems }) => html`<li>${stateLink('agent', id, id)}: ${relative(problems.join('; '))}</li>`);
  const skipped = diagnostics.map(
    ({ path = '', message }) => html`<li><code>${relative(path)}</code>: ${relative(message)}</li>`,
  );
  const notice = (title: string, lines: readonly Markup[]): Markup[] =>
    lines.length === 0
      ? []
      : [
          html`<details class="notice"${lines.length <= MAX_NOTICE_LINES && html` open`}><summary>${title}</summary><ul>${lines}</ul></details>`,
        ];
  return [
    ...notice(`${plural(broken.length, 'agent')} cannot be activated`, broken),
    ...notice(`${plural(skipped.length, 'file')} could not be measured`, skipped),
  ];
}

function levelCards(stats: Stats): Markup {
  const cards = describeLevels(stats).map(
    ({ level, title, tokens, note }) =>
      html`<div><dt class="key ${level}">${title}</dt><dd><b>${tokens}</b> tokens</dd><dd class="note">Paid ${note}. ${level === 'l1' && describeCut(stats)}</dd></div>`,
  );
  return html`<dl class="levels">${cards}</dl>`;
}

function pruneLinks(tables: readonly Table[], stats: Stats): Markup {
  const links = tables.map(({ key, title, rows }) =>
    stateLink(
      'tab',
      key,
      key === 'unused' && describeNoUsage(stats) ? 'No usage yet' : html`<b>${rows.length}</b> ${title.toLowerCase()}`,
    ),
  );
  return html`<nav class="prune" aria-labelledby="prune-title"><h2 id="prune-title">Prune</h2>${links}</nav>`;
}

function mapSection(): Markup {
  return html`<section aria-labelledby="library-title">
<header><h2 id="library-title">The library</h2>${legend({ l2: 'L2 instructions', l3: 'L3 files' })}
<div id="sizes" class="choice" role="radiogroup" aria-label="Size skills by"></div></header>
<p id="trail" class="note"></p>
<div id="map" role="group" aria-label="Treemap of the skills"></div>
</section>`;
}

function tableSection(): Markup {
  return html`<section id="items" aria-labelledby="table-title">
<header><h2 id="table-title">Every item</h2>
<input id="filter" type="search" placeholder="Filter by name or description" aria-label="Filter" autocomplete="off">
<select id="sort" aria-label="Sort by"></select></header>
<div id="tabs" class="choice" role="radiogroup" aria-label="Kind of item"></div>
<p id="table-note" class="note"></p>
<table aria-labelledby="table-title"><thead><tr></tr></thead><tbody></tbody></table>
<footer><p id="shown" role="status"></p><button id="more" type="button" hidden>Show more</button></footer>
</section>`;
}

/** Nothing may be fetched, and only our own script runs. Inline styles size the bars. */
function securityPolicy(): string {
  const digest = Buffer.from(sha256(script), 'hex').toString('base64');
  return `default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`;
}
