import { sum } from '../../../util/collections.js';
import { formatCount, plural } from '../../../util/wording.js';
import type { MappedSkill } from '../shapes.js';
import { element, find, radios } from './dom.js';
import { moveWithArrows } from './keyboard.js';
import { setState, stateOf, watch } from './state.js';
import { attachTooltip } from './tooltip.js';
import { type Block, type Box, HEADING_HEIGHT, layOut, type Tile, type Zoom } from './treemap-layout.js';

const SIZES = [
  { key: 'all', title: 'All levels' },
  { key: 'l2', title: 'L2 only' },
];

const hasAllLevels = (): boolean => stateOf('size') !== 'l2';
const weigh = ({ l1, l2, l3 }: MappedSkill): number => (hasAllLevels() ? l1 + l2 + l3 : l2);

export function showTreemap(skills: readonly MappedSkill[]): void {
  const map = find('#map');
  // A range counts by weight, so it means nothing under another.
  const showSize = radios(find('#sizes'), SIZES, (size) => setState({ size, range: null }));
  const draw = (): void => {
    const hadFocus = [map, find('#trail')].some((part) => part.contains(document.activeElement));
    const [from, to] = stateOf('range')?.split('-').map(Number) ?? [];
    const zoom = { group: stateOf('zoom') ?? undefined, from, to };
    const weights = new Map(skills.map((skill) => [skill, weigh(skill)]));
    const size = { width: map.clientWidth, height: map.clientHeight };
    const blocks = layOut(skills, (skill) => weights.get(skill) ?? 0, zoom, size);
    // A link from an older report may name a range that is no longer there.
    if (from !== undefined && blocks.every(({ tiles }) => tiles.length === 0)) {
      setState({ range: null }, true);
      return;
    }
    map.replaceChildren(...blocks.map(drawBlock));
    drawTrail(zoom);
    showSize(hasAllLevels() ? 'all' : 'l2');
    const first = map.querySelector<HTMLElement>('.tile');
    if (first) first.tabIndex = 0;
    if (hadFocus) first?.focus({ preventScroll: true });
  };
  watch(['size', 'zoom', 'range'], draw);
  let width = map.clientWidth;
  addEventListener('resize', () => {
    if (width !== map.clientWidth) draw();
    width = map.clientWidth;
  });
  moveWithArrows(map);
  attachTooltip(map);
}

function zoomTo({ group, from, to }: Zoom): void {
  setState({ zoom: group ?? null, range: from === undefined ? null : `${from}-${to}` });
}

function drawTrail({ group, from, to }: Zoom): void {
  const up = (text: string, zoom: Zoom): HTMLElement =>
    element('button', { type: 'button', onclick: () => zoomTo(zoom) }, text);
  const range =
    from === undefined ? [] : [` › ${group === undefined ? 'plugins' : 'skills'} ${from + 1} to ${to} by weight`];
  const parts =
    group === undefined && from === undefined
      ? ['Area is tokens. Select a skill for its details; a heading or a striped tile zooms in.']
      : [
          up('All skills', {}),
          ...(group === undefined ? [] : [' › ', from === undefined ? group : up(group, { group })]),
          ...range,
        ];
  find('#trail').replaceChildren(...parts);
}

function drawBlock({ group, box, tiles }: Block): HTMLElement {
  const offset = group === undefined ? 0 : HEADING_HEIGHT;
  const heading =
    group !== undefined &&
    element(
      'button',
      {
        type: 'button',
        className: 'heading',
        tabIndex: -1,
        ariaLabel: `Zoom into ${group}`,
        onclick: () => zoomTo({ group }),
      },
      group,
    );
  const drawn = tiles.map((tile) => placed(drawTile(tile), { ...tile.box, top: tile.box.top + offset }));
  return placed(element('div', { className: 'group' }, heading, ...drawn), box);
}

function drawTile({ label, skills, zoom }: Tile): HTMLElement {
  const [only] = skills.length === 1 ? skills : [];
  const total = (level: 'l1' | 'l2' | 'l3'): number => sum(skills.map((skill) => skill[level]));
  const weight = hasAllLevels() ? total('l1') + total('l2') + total('l3') : total('l2');
  const more = (zoom.to ?? 0) - (zoom.from ?? 0) - 1;
  const noun = zoom.group === undefined ? 'plugin' : 'skill';
  const name = only?.id ?? `${label} and ${plural(more, `lighter ${noun}`)}`;
  const tile = element(
    'button',
    {
      type: 'button',
      className: only ? 'tile' : 'tile merged',
      tabIndex: -1,
      ariaLabel: `${name}\nL1 ${formatCount(total('l1'))}, L2 ${formatCount(total('l2'))}, L3 ${formatCount(total('l3'))} tokens`,
      onclick: () => (only ? setState({ skill: only.id }) : zoomTo(zoom)),
    },
    element('span', {}, element('b', {}, label), only ? formatCount(weight) : `+${plural(more, noun)}`),
  );
  tile.style.setProperty('--files', `${hasAllLevels() ? (100 * total('l3')) / weight : 0}%`);
  return tile;
}

function placed(node: HTMLElement, box: Box): HTMLElement {
  for (const [side, pixels] of Object.entries(box)) node.style.setProperty(side, `${pixels}px`);
  return node;
}
