import { plural } from '../../util/wording.js';
import type { AgentStats } from '../shapes.js';
import { html, legend, type Markup, percent, stateLink } from './markup.js';

const MAX_INITIAL_BARS = 8;
const PARTS = { instructions: 'Own instructions', l1: 'L1 catalog', l2: 'L2 declared skills' } as const;

/** A stacked bar for each agent, all to the scale of the first, which is the heaviest. */
export function agentSection(agents: readonly AgentStats[]): Markup {
  const bars = agents.map((agent) => drawBar(agent, agents[0]?.activation ?? 0));
  const rest = bars.slice(MAX_INITIAL_BARS);
  return html`<section aria-labelledby="agents-title">
<header><h2 id="agents-title">What each agent starts with</h2>${legend(PARTS)}
<p class="note">Select one to see its skills by cost</p></header>
<ol class="bars">${bars.slice(0, MAX_INITIAL_BARS)}</ol>
${rest.length > 0 && html`<details><summary>${plural(rest.length, 'lighter agent')}</summary><ol class="bars">${rest}</ol></details>`}
</section>`;
}

function drawBar(agent: AgentStats, scale: number): Markup {
  const parts = (['instructions', 'l1', 'l2'] as const).filter((part) => agent[part] > 0);
  const titleOf = (part: keyof typeof PARTS): Markup => html`${PARTS[part]}: ${agent[part]}. `;
  const segments = parts.map(
    (part) => html`<i class="${part}" style="width:${percent(agent[part], scale)}" title="${titleOf(part)}"></i>`,
  );
  const flags = (['missing', 'deferred'] as const)
    .filter((state) => agent[state].length > 0)
    .map((state) => html` <em title="${agent[state].join(', ')}">${agent[state].length} ${state}</em>`);
  const name = html`${agent.plugin !== null && html`<small>${agent.plugin}:</small>`}${agent.name}`;
  return html`<li><span class="name">${stateLink('agent', agent.id, name)}${flags}</span>
<span class="bar" role="img" aria-label="${parts.map(titleOf)}">${segments}</span>
<b>${agent.activation}</b></li>\n`;
}
