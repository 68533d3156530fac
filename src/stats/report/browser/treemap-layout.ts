import { hierarchy, treemap, treemapSquarify } from 'd3-hierarchy';
import { groupBy, sum } from '../../../util/collections.js';
import type { MappedSkill } from '../shapes.js';

export type Weigh = (skill: MappedSkill) => number;

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Box extends Size {
  readonly left: number;
  readonly top: number;
}

/** A part of the library: some of a plugin's skills, or without a group, some plugins. Both count from the heaviest. */
export interface Zoom {
  readonly group?: string;
  readonly from?: number;
  readonly to?: number;
}

/** One skill, or several that are too light for a label each, which it zooms into. */
export interface Tile {
  readonly label: string;
  readonly skills: readonly MappedSkill[];
  readonly zoom: Zoom;
  readonly box: Box;
}

export interface Block {
  /** Absent where the block is one tile for several plugins. */
  readonly group?: string;
  readonly box: Box;
  readonly tiles: readonly Tile[];
}

export const HEADING_HEIGHT = 18;
/** In square pixels. About the least that has room for a label. */
const MIN_TILE_AREA = 2400;
const MIN_BLOCK_AREA = 7000;

interface Run<Value> {
  readonly values: Value[];
  readonly from: number;
  weight: number;
}

/** Area is weight at every zoom. What would be too small to name is merged with its neighbours in rank. */
export function layOut(all: readonly MappedSkill[], weigh: Weigh, zoom: Zoom, size: Size): Block[] {
  const total = (skills: readonly MappedSkill[]): number => sum(skills.map(weigh));
  const ranked = all.toSorted((a, b) => weigh(b) - weigh(a));
  const groups = [...groupBy(ranked, ({ group }) => group)].sort(([, a], [, b]) => total(b) - total(a));

  const blockOf = (group: string, skills: readonly MappedSkill[], offset: number, box: Box): Block => {
    const inner = { width: box.width, height: Math.max(1, box.height - HEADING_HEIGHT) };
    const tiles = divide(skills, weigh, inner, MIN_TILE_AREA).map(({ values, from, box: place }) => ({
      label: values[0]?.name ?? '',
      skills: values,
      zoom: { group, from: offset + from, to: offset + from + values.length },
      box: place,
    }));
    return { group, box, tiles };
  };

  const { from: offset = 0, to } = zoom;
  const zoomed = groups.find(([group]) => group === zoom.group);
  if (zoomed) return [blockOf(zoomed[0], zoomed[1].slice(offset, to), offset, { ...size, left: 0, top: 0 })];
  return divide(groups.slice(offset, to), ([, skills]) => total(skills), size, MIN_BLOCK_AREA).map(
    ({ values, from, box }) => {
      const [group = '', skills = []] = values[0] ?? [];
      if (values.length === 1) return blockOf(group, skills, 0, box);
      const tile = {
        label: group,
        skills: values.flatMap(([, members]) => members),
        zoom: { from: offset + from, to: offset + from + values.length },
        box: { ...box, left: 0, top: 0 },
      };
      return { box, tiles: [tile] };
    },
  );
}

/** Divides a rectangle among values that come heaviest first. */
function divide<Value>(
  values: readonly Value[],
  weigh: (value: Value) => number,
  { width, height }: Size,
  minArea: number,
): (Run<Value> & { box: Box })[] {
  const least = (sum(values.map(weigh)) * minArea) / (width * height);
  const runs: Run<Value>[] = [];
  for (const [from, value] of values.entries()) {
    const last = runs.at(-1);
    // Merged tiles are made larger than single ones, which keeps their number down.
    if (last && weigh(last.values[0] ?? value) < least && last.weight < 2 * least) {
      last.values.push(value);
      last.weight += weigh(value);
    } else runs.push({ values: [value], from, weight: weigh(value) });
  }
  // What is left at the end would be a sliver.
  const [before, rest] = runs.slice(-2);
  if (before && rest && runs.length > 2 && before.values.length > 1 && rest.weight < least)
    runs.splice(-2, 2, {
      values: before.values.concat(rest.values),
      from: before.from,
      weight: before.weight + rest.weight,
    });
  const root = hierarchy<{ run?: Run<Value>; children?: { run: Run<Value> }[] }>({
    children: runs.map((run) => ({ run })),
  });
  root.sum(({ run }) => run?.weight ?? 0);
  return treemap<typeof root.data>()
    .tile(treemapSquarify.ratio(1.2))
    .size([width, height])(root)
    .leaves()
    .flatMap(({ data: { run }, x0, y0, x1, y1 }) =>
      run ? { ...run, box: { left: x0, top: y0, width: x1 - x0, height: y1 - y0 } } : [],
    );
}
