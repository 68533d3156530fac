import { sum } from '../../util/collections.js';
import type { SkillStats } from '../shapes.js';
import { allLevels, LEVELS } from '../summary.js';
import { choice, html, legend, type Markup, percent } from './markup.js';
import { divide, type Group, groupSkills, type Placed, type Size, type Tile, type Weigh } from './treemap-layout.js';

interface View {
  readonly title: string;
  readonly weigh: Weigh;
  /** The part of a tile that is drawn as L3. */
  readonly l3: Weigh;
}

const VIEWS: readonly View[] = [
  { title: 'All levels', weigh: allLevels, l3: ({ l3 }) => l3 },
  { title: 'L2 only', weigh: ({ l2 }) => l2, l3: () => 0 },
];

/** The size that the layout assumes. Positions are written as percentages, so the map stretches to any other. */
const MAP: Size = { width: 1120, height: 500 };

export function treemapSection(skills: readonly SkillStats[]): Markup {
  const titles = VIEWS.map(({ title }) => title);
  const maps = VIEWS.map(
    (view, index) =>
      html`<div class="map" role="group" aria-label="Treemap: ${view.title}" aria-describedby="readout"${index > 0 && html` hidden`}>${drawMap(skills, view)}</div>`,
  );
  return html`<section aria-labelledby="library-title">
<header><h2 id="library-title">The library</h2>
${legend(Object.fromEntries(LEVELS.slice(1).map(({ level, title }) => [level, title])))}
${choice('map', 'Size skills by', titles)}</header>
${maps}
<p id="readout">Area is tokens. Point at a skill, or move with the arrow keys; choose it to find it in the table.</p>
</section>`;
}

function drawMap(skills: readonly SkillStats[], view: View): Markup[] {
  const weighGroup = ({ tiles }: Group): number => sum(tiles.map(view.weigh));
  return divide(MAP, groupSkills(skills, view.weigh), weighGroup).map((group) => {
    const tiles = divide(group, group.value.tiles, view.weigh).map((tile) => drawTile(tile, group, view));
    return html`<div class="group" style="${position(group, MAP)}"><h3>${group.value.label}</h3><div class="tiles">${tiles}</div></div>\n`;
  });
}

function drawTile(placed: Placed<Tile>, group: Size, { weigh, l3 }: View): Markup {
  const tile = placed.value;
  const style = `${position(placed, group)};--files:${percent(l3(tile), weigh(tile))}`;
  const summary = html`${tile.isMerged ? tile.label : tile.query}: L1 ${tile.l1}, L2 ${tile.l2}, L3 ${tile.l3} tokens`;
  return html`<button type="button" class="tile${tile.isMerged && ' merged'}" tabindex="-1" style="${style}" data-query="${tile.query}" aria-label="${summary}"><span><b>${tile.label}</b>${weigh(tile)}</span></button>`;
}

function position({ left, top, width, height }: Placed<unknown>, frame: Size): string {
  const [across, down] = [frame.width, frame.height];
  return `left:${percent(left, across)};top:${percent(top, down)};width:${percent(width, across)};height:${percent(height, down)}`;
}
