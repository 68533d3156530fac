import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { groupBy } from '../util/collections.js';
import { escapeXml } from '../util/escape.js';
import { paragraphs } from '../util/wording.js';

export const CATALOG_FORMATS = ['markdown', 'xml'] as const;
export type CatalogFormat = (typeof CATALOG_FORMATS)[number];

interface CatalogLine {
  readonly entry: Entry;
  /** A name that loads it. */
  readonly address: string;
}

/** What one rendering of the catalog shows. */
export interface Page {
  readonly introduction: string;
  readonly described: readonly (CatalogLine & { readonly description: string })[];
  readonly named: readonly CatalogLine[];
  /** What was shortened or left out. */
  readonly notes: readonly string[];
}

export const RENDERERS: Readonly<Record<CatalogFormat, (page: Page) => string>> = {
  markdown: renderMarkdown,
  xml: renderXml,
};

/** Whole L1 lines, with nothing around them. */
export function describeSkills(snapshot: Snapshot, skills: readonly Entry[]): string {
  const names = snapshot.names('skill');
  const described = skills.map((entry) => ({ entry, address: names.addressOf(entry), description: entry.description }));
  return renderMarkdown({ introduction: '', described, named: [], notes: [] });
}

function renderMarkdown({ introduction, described, named, notes }: Page): string {
  const plugins = groupBy(named, ({ entry }) => entry.plugin);
  const list = (lines: readonly CatalogLine[]): string => lines.map(({ address }) => address).join(', ');
  return paragraphs([
    introduction && `## Skills\n${introduction}`,
    described.map(({ address, description }) => `- ${address}${description && `: ${description}`}`).join('\n'),
    // Names stay together by plugin, but a label for each would cost more than it tells.
    list([...plugins.values()].flat()),
    notes.join(' '),
  ]);
}

function renderXml({ described, named, notes }: Page): string {
  const element = (tag: string, text: string): string => `<${tag}>${escapeXml(text)}</${tag}>`;
  return [
    '<available_skills>',
    ...described.map(({ address, description, entry }) => {
      return `<skill>${element('name', address)}${element('description', description)}${element('location', entry.path)}</skill>`;
    }),
    ...named.map(({ address }) => `<skill>${element('name', address)}</skill>`),
    ...notes.map((note) => element('note', note)),
    '</available_skills>',
  ].join('\n');
}
