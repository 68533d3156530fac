import type { Limits } from '../errors/limits.js';
import { unqualified } from '../errors/near-names.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { INCLUDE } from '../text/fill-in.js';
import { documentOf } from '../text/frontmatter/read.js';
import { markdownLines } from '../text/markdown.js';
import { narrow } from '../util/collections.js';
import { readAiosBlock } from './aios-block.js';
import { readDeclaredNames } from './declared-names.js';
import type { Named } from './filter.js';
import { matchesItem } from './filter.js';
import type { Entry } from './item.js';
import type { Kind } from './kinds.js';

// An agent is of no use without the skills and templates that it names, so choosing it chooses them.

type Offer = Named & Pick<Entry, 'kind'>;

/** The chosen items, and those of `offers` that they declare, directly or through a template. */
export function withDeclared<Item extends Offer>(
  chosen: readonly Item[],
  offers: readonly Item[],
  read: (item: Item) => Buffer,
  limits: Limits,
): Item[] {
  const all = new Set(chosen);
  for (const item of all)
    if (all.size < offers.length && mayDeclare(item))
      for (const other of declaredBy(item, () => read(item), offers, limits)) all.add(other);
  return [...all];
}

/** As `withDeclared`, where each file has to be downloaded first. */
export async function withDeclaredRemotely<Item extends Offer>(
  chosen: readonly Item[],
  offers: readonly Item[],
  read: (item: Item) => Promise<Buffer>,
  limits: Limits,
): Promise<Item[]> {
  const all = new Set(chosen);
  for (const item of all) {
    const bytes = all.size < offers.length && mayDeclare(item) ? await read(item) : undefined;
    for (const other of bytes ? declaredBy(item, () => bytes, offers, limits) : []) all.add(other);
  }
  return [...all];
}

function mayDeclare({ kind }: Offer): boolean {
  return kind === 'agent' || kind === 'template';
}

/** A file that cannot be read declares nothing here. Its own reader reports it. */
function declaredBy<Item extends Offer>(
  item: Item,
  read: () => Buffer,
  offers: readonly Item[],
  limits: Limits,
): Item[] {
  const find = (kind: Kind, address: string): Item[] => {
    const ofKind = offers.filter((offer) => offer.kind === kind);
    // A site has no plugins, so there the name alone must do.
    const [matches = []] = [address, unqualified(address)]
      .map((name) => ofKind.filter((offer) => !name.includes('*') && matchesItem(name, offer)))
      .filter(({ length }) => length > 0);
    return [...narrow(matches, [({ plugin }) => plugin === item.plugin])];
  };
  try {
    const file = { path: item.name, limits };
    const document = documentOf(read(), file);
    const { required, optional, templates } = readDeclaredNames(item.name, [
      ...document.fields,
      ...(readAiosBlock(document, file)?.fields ?? []),
    ]);
    const included = [...markdownLines(document.body)].flatMap(({ text, isCode }) =>
      isCode ? [] : [...text.matchAll(INCLUDE)].flatMap(([, name]) => name ?? []),
    );
    return [
      ...[...required, ...optional].flatMap((name) => find('skill', name)),
      ...[...templates, ...included].flatMap((name) => find('template', name)),
    ];
  } catch (error) {
    if (error instanceof SkillfoldError) return [];
    throw error;
  }
}
