import { memoize } from '../cache/memo.js';
import { checkChoice, SkillfoldError } from '../errors/skillfold-error.js';
import { Budget, checkBudget } from './budget.js';
import { CATALOG_FORMATS, type CatalogFormat } from './catalog-formats.js';
import type { DisclosureContext } from './context.js';
import { disclose } from './disclosure.js';
import { type Catalog, type CatalogRequest, fitCatalog } from './fit-catalog.js';

export interface CatalogOptions {
  /** The most tokens to spend. Defaults to the `catalogBudget` setting, else 4,000. */
  readonly budget?: number;
  /** No budget: every description, whole. */
  readonly full?: boolean;
  readonly format?: CatalogFormat;
}

/** Hints of about one length share a cached catalog. */
const HINT_LENGTH_STEP = 200;

export async function catalog(
  context: DisclosureContext,
  { budget, full, format }: CatalogOptions = {},
): Promise<Catalog> {
  if (full && budget !== undefined) {
    throw new SkillfoldError('USAGE', 'a full catalog has no budget', { hint: 'Give either a budget or full.' });
  }
  if (format !== undefined) checkChoice(format, CATALOG_FORMATS, 'format');
  const tokens = full ? undefined : (checkBudget(budget) ?? context.snapshot.workspace.settings.catalogBudget);
  const result = await buildCatalog(context, { budget: new Budget(tokens), format });
  context.ledger?.record('catalog', 'catalog', result);
  return result;
}

/** L1. Finding what fits takes dozens of tries, so the answer is kept for as long as the snapshot is the same. */
export async function buildCatalog(context: DisclosureContext, request: CatalogRequest): Promise<Catalog> {
  const { snapshot, hints } = context;
  const { cacheFolder, settings } = snapshot.workspace;
  if (request.budget.isUnlimited) return fitCatalog(context, request);
  const lists = [request.featured, request.without, request.favoured].map((entries) =>
    entries?.map(({ id, path }) => [id, path]),
  );
  // A session's id is part of this hint. Sessions share one cached catalog, and each puts its own id in.
  const load = hints.load();
  const inputs = [
    'catalog',
    snapshot.roots,
    { ...request, featured: lists[0], without: lists[1], favoured: lists[2] },
    hints.search,
    settings.showHidden,
  ];
  const fit = async (): Promise<{ load: string; catalog: Catalog }> => ({
    load,
    catalog: fitCatalog(context, request),
  });
  const kept = await memoize(cacheFolder, [...inputs, Math.ceil(load.length / HINT_LENGTH_STEP)], fit, {
    revision: snapshot.revision,
  });
  if (kept.load === load) return kept.catalog;
  const text = kept.catalog.text.replace(kept.load, () => load);
  return request.budget.fits(text) ? { ...kept.catalog, ...disclose(text) } : fitCatalog(context, request);
}
