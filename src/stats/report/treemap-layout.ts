import { hierarchy, treemap, treemapSquarify } from 'd3-hierarchy';
import { groupBy, sum } from '../../util/collections.js';
import { plural } from '../../util/wording.js';
import { addLevels } from '../measure.js';
import type { Levels, SkillStats } from '../shapes.js';
import { NO_PLUGIN } from '../summary.js';

/** One skill, or all the skills of a group that are too small to draw separately. */
export interface Tile extends Levels {
  readonly label: string;
  /** The name of its skill in the table; for merged skills, what they have in common. */
  readonly query: string;
  readonly isMerged: boolean;
}

export interface Group {
  readonly label: string;
  readonly tiles: readonly Tile[];
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Placed<Value> extends Size {
  readonly value: Value;
  readonly left: number;
  readonly top: number;
}

export type Weigh = (levels: Levels) => number;

// With more than these, tiles would be too small to see or click.
const MAX_TILES = 700;
const MAX_GROUPS = 100;

/** Groups skills by plugin, merging the smallest so that the numbers of groups and tiles stay bounded. */
export function groupSkills(skills: readonly SkillStats[], weigh: Weigh): Group[] {
  const ranked = skills.toSorted((a, b) => weigh(b) - weigh(a));
  const drawn = new Set(ranked.slice(0, MAX_TILES));
  const toGroup = (label: string, members: readonly SkillStats[], query: string): Group => {
    const tiles = members
      .filter((skill) => drawn.has(skill))
      .map(({ name, id, l1, l2, l3 }): Tile => ({ label: name, query: id, isMerged: false, l1, l2, l3 }));
    const rest = members.filter((skill) => !drawn.has(skill));
    const merged = { label: plural(rest.length, 'lighter skill'), query, isMerged: true, ...addLevels(rest) };
    return { label, tiles: rest.length > 0 ? [...tiles, merged] : tiles };
  };

  const plugins = [...groupBy(ranked, ({ plugin }) => plugin)]
    .map(([name, members]) => ({ name, members, weight: sum(members.map(weigh)) }))
    .sort((a, b) => b.weight - a.weight);
  const groups = plugins
    .slice(0, MAX_GROUPS)
    .map(({ name, members }) => toGroup(name ?? NO_PLUGIN, members, name === null ? '' : `${name}:`));
  const others = plugins.slice(MAX_GROUPS);
  if (others.length === 0) return groups;
  const strays = others.flatMap(({ members }) => members);
  return [...groups, toGroup(plural(others.length, 'lighter plugin'), strays, '')];
}

/** Divides a rectangle among values, in their order, each with an area in proportion to its weight. */
export function divide<Value>(size: Size, values: readonly Value[], weigh: (value: Value) => number): Placed<Value>[] {
  interface Node {
    readonly value?: Value;
    readonly children?: Node[];
  }
  const root = hierarchy<Node>({ children: values.map((value) => ({ value })) });
  root.sum(({ value }) => (value === undefined ? 0 : weigh(value)));
  const layOut = treemap<Node>().tile(treemapSquarify.ratio(1.2)).size([size.width, size.height]);
  return layOut(root)
    .leaves()
    .flatMap(({ data: { value }, x0, y0, x1, y1 }) =>
      value === undefined ? [] : { value, left: x0, top: y0, width: x1 - x0, height: y1 - y0 },
    );
}
