import { type Limits, limitExceeded } from '../errors/limits.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { readText } from '../fs/read-file.js';
import { describesTemplate, type Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { fillIn, INCLUDE } from '../text/fill-in.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { markdownLines, trimBlankLines } from '../text/markdown.js';
import type { DisclosureContext } from './context.js';
import { type Disclosure, disclose } from './disclosure.js';
import { fromOneVersion } from './retry-on-sync.js';

export interface TemplateOptions {
  /** Values for `{{name}}`. A placeholder without one stays as typed. */
  readonly variables?: Readonly<Record<string, string>>;
}

/** A text that may include templates, and where it comes from. */
export interface Includer {
  readonly text: string;
  readonly id: string;
  readonly path: string;
  readonly plugin: string | null;
}

interface RenderOptions extends TemplateOptions {
  /** Called for an include that cannot be resolved, which is left as written. By default such an include throws. */
  readonly onMissing?: (name: string, error: SkillfoldError) => void;
}

/** Literal text, or the position in the list of parsed texts of a template to include. */
type Piece = string | number;

const VARIABLE = /\{\{[ \t]*([^\s{}>][^\s{}]*)[ \t]*\}\}/g;
const MAX_INCLUDE_DEPTH = 100;

export function template(context: DisclosureContext, name: string, options: TemplateOptions = {}): Promise<Disclosure> {
  return fromOneVersion(context, async ({ snapshot, ledger }) => {
    const entry = snapshot.resolve('template', name);
    const result = disclose(await renderTemplate(snapshot, readTemplate(entry, snapshot), options));
    ledger?.record('template', entry.id, result);
    return result;
  });
}

export async function renderTemplate(snapshot: Snapshot, top: Includer, options: RenderOptions): Promise<string> {
  if (!top.text.includes('{{')) return top.text;
  const { cacheFolder, settings } = snapshot.workspace;
  const variables = Object.entries(options.variables ?? {}).sort();
  const parsed = parseIncludes(snapshot, top, options);
  const { cachedRender } = await import('./render-cache.js');
  return cachedRender(cacheFolder, [parsed, variables, settings.limits.itemBytes], () => {
    return expand(parsed, new Map(variables), top.path, settings.limits);
  });
}

function readTemplate(entry: Entry, snapshot: Snapshot): Includer {
  const { id, path, plugin } = entry;
  const { text } = readText(path, snapshot.guardOf(entry));
  const { block, body } = locateFrontmatter(text, { firstLineOnly: true });
  return { id, path, plugin, text: trimBlankLines(describesTemplate(block) ? body : text) };
}

/** Parses `top` and the templates that it includes, once each, in dependency order. `top` is last. */
function parseIncludes(snapshot: Snapshot, top: Includer, { onMissing }: RenderOptions): Piece[][] {
  const parsed: Piece[][] = [];
  const positions = new Map<string, number>();
  const meter = snapshot.workspace.guard.metered(top.path, 'fileBytes');

  const include = (name: string, chain: readonly Includer[]): number | undefined => {
    const includer = chain.at(-1) ?? top;
    let entry: Entry;
    try {
      entry = snapshot.resolve('template', name, includer.plugin);
    } catch (error) {
      if (!(error instanceof SkillfoldError)) throw error;
      if (!onMissing)
        throw new SkillfoldError(error.code, `${includer.path}: ${error.message}`, { ...error, path: includer.path });
      onMissing(name, error);
      return undefined;
    }
    if (chain.some(({ path }) => path === entry.path) || chain.length > MAX_INCLUDE_DEPTH) {
      const trail = [...chain, entry].map(({ id }) => id).join(' > ');
      throw new SkillfoldError('TEMPLATE_CYCLE', `templates include each other without end: ${trail}`, {
        hint: 'Remove one of these includes. To build on a template of a lower tier, name it as user:NAME or bundled:NAME.',
        path: includer.path,
      });
    }
    return positions.get(entry.path) ?? parse(readTemplate(entry, snapshot), chain);
  };

  const parse = (includer: Includer, above: readonly Includer[]): number => {
    meter.charge(includer.text.length);
    const pieces: Piece[] = [];
    let [lineStart, copiedTo] = [0, 0];
    for (const { text, isCode } of markdownLines(includer.text)) {
      for (const match of isCode ? [] : text.matchAll(INCLUDE)) {
        const position = match[1] === undefined ? undefined : include(match[1], [...above, includer]);
        if (position === undefined) continue;
        pieces.push(includer.text.slice(copiedTo, lineStart + match.index), position);
        copiedTo = lineStart + match.index + match[0].length;
      }
      lineStart += text.length + 1;
    }
    positions.set(includer.path, parsed.length);
    return parsed.push([...pieces, includer.text.slice(copiedTo)]) - 1;
  };

  parse(top, []);
  return parsed;
}

/** Substituted values are not scanned again, so a value cannot include a template or expand another variable. */
function expand(
  parsed: readonly Piece[][],
  variables: ReadonlyMap<string, string>,
  path: string,
  limits: Limits,
): string {
  const rendered: string[] = [];
  for (const pieces of parsed) {
    let text = '';
    for (const piece of pieces) {
      text +=
        typeof piece === 'number'
          ? rendered[piece]
          : fillIn(piece, VARIABLE, { path, limits }, ([typed, name = '']) => variables.get(name) ?? typed);
      if (text.length > limits.itemBytes) throw limitExceeded(path, 'the rendered text', 'itemBytes', limits);
    }
    rendered.push(text);
  }
  return rendered.at(-1) ?? '';
}
