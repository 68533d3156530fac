import { version } from '../../util/build-info.js';
import { sha256 } from '../../util/sha256.js';
import { plural } from '../../util/wording.js';
import type { Stats } from '../shapes.js';
import { describeLevels, describeLibrary, describeMedianAgent } from '../summary.js';
import { agentSection } from './agent-bars.js';
import chartStyle from './browser/charts.css?raw';
import pageStyle from './browser/page.css?raw';
import tableScript from './browser/table.js?raw';
import treemapScript from './browser/treemap.js?raw';
import { html, Markup } from './markup.js';
import { tableSection } from './tables.js';
import { treemapSection } from './treemap.js';

const SCRIPTS = [tableScript, treemapScript];

/** Renders a self-contained page. It has no absolute paths and no date, so it can be shared and compared. */
export function renderPage(stats: Stats): string {
  const { skills, agents, diagnostics } = stats;
  const skipped = `${plural(diagnostics.length, 'file')} could not be measured`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${securityPolicy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Where the context goes · Skillfold</title>
<style>${new Markup(pageStyle + chartStyle)}</style>
</head>
<body>
<main>
<p class="eyebrow"><b>Skillfold</b> ${describeLibrary(stats)}</p>
<h1>Where the context goes</h1>
<p class="lead">${describeMedianAgent(stats)}</p>
${diagnostics.length > 0 && html`<p class="notice">${skipped}: see <code>skillfold stats --verbose</code>.</p>`}
${skills.length === 0 && html`<p class="notice">No skills found. Write one with <code>skillfold new skill NAME</code>.</p>`}
${skills.length > 0 && [levelCards(stats), treemapSection(skills)]}
${agents.length > 0 && agentSection(agents)}
${tableSection(stats)}
<p class="note">Token counts are estimates, and differ between models. Made by Skillfold ${version}.</p>
</main>
${SCRIPTS.map((script) => html`<script type="module">${new Markup(script)}</script>`)}
</body>
</html>
`.source;
}

function levelCards(stats: Stats): Markup {
  const cards = describeLevels(stats).map(
    ({ level, title, tokens, note }) =>
      html`<div><dt class="key ${level}">${title}</dt><dd><b>${tokens}</b> tokens</dd><dd class="note">${note}</dd></div>`,
  );
  return html`<dl class="levels">${cards}</dl>`;
}

/** Nothing may be fetched, and only our own scripts run. Inline styles place the tiles and size the bars. */
function securityPolicy(): string {
  const digests = SCRIPTS.map((script) => `'sha256-${Buffer.from(sha256(script), 'hex').toString('base64')}'`);
  return `default-src 'none'; script-src ${digests.join(' ')}; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`;
}
