import * as z from 'zod';
import { Budget } from '../disclosure/budget.js';
import { buildCatalog } from '../disclosure/catalog.js';
import { describeSkills } from '../disclosure/catalog-formats.js';
import { TEMPLATE_PREFIX } from '../disclosure/command-hints.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { load } from '../disclosure/load.js';
import { isOffered, offeredSkills } from '../disclosure/offered.js';
import type { PartLimits } from '../disclosure/parts.js';
import { fillArguments } from '../disclosure/placeholders.js';
import { read } from '../disclosure/read.js';
import { template } from '../disclosure/templates.js';
import { didYouMean } from '../errors/near-names.js';
import { hasCode, SkillfoldError } from '../errors/skillfold-error.js';
import type { Entry } from '../items/item.js';
import { WithheldError } from '../registry/disabled.js';
import type { Snapshot } from '../registry/snapshot.js';
import { search } from '../search/search.js';
import { paragraphs } from '../util/wording.js';
import { partOf } from './results.js';
import type { Serving } from './serving.js';
import { requireAllowed } from './serving.js';
import type { ToolDefinition } from './tool.js';
import { defineTool, forPart, part } from './tool.js';

// A server keeps no ledger: an agent and its sub-agents may share a connection, so every load returns the full text.

const MAX_LISTING_PART_TOKENS = 8000;
const name = z.string();

/** `moreNames` are skills that the server's instructions had no room for. */
export function skillTools(serving: Serving, moreNames = ''): ToolDefinition[] {
  return [
    defineTool('list_skills', 'List the skills.', { part }, async (input, { limits }) =>
      listSkills(await serving.current(), limits, input.part),
    ),
    defineTool(
      'search_skills',
      'Find skills by keywords or a whole task.',
      { query: z.string() },
      async ({ query }, { limits }) => {
        // A load gives a skill as it is now, so the search goes by that too. To a bare server, new skills stay unknown.
        const { snapshot } = serving.context;
        const now = serving.host ? (await serving.current()).snapshot : await snapshot.reopen();
        const isKnown = ({ name, path }: Entry): boolean =>
          serving.host !== undefined ||
          snapshot
            .names('skill')
            .named(name)
            .some((known) => known.path === path);
        const found = (await search(now, query))
          .map(({ entry }) => entry)
          .filter((entry) => isOffered(entry, now) && isKnown(entry));
        return partOf(describeSkills(now, found) || 'No skill matches. Try other words, or list_skills.', limits);
      },
    ),
    defineTool('load_skill', `Load a skill's instructions.${moreNames}`, { name, part }, async (input, { limits }) => {
      const context = forPart(await serving.current(), input.part);
      const wanted = templateIn(input.name, context.snapshot);
      if (wanted !== undefined) return partOf((await template(context, wanted)).text, limits, input.part);
      const { id } = checkSkill(context.snapshot, serving, input.name);
      const args = serving.asked?.argumentsOf(id);
      const { text } = await load(context, [input.name], { force: input.part !== undefined });
      return partOf(args ? fillArguments(text, args) : text, limits, input.part);
    }),
    defineTool(
      'read_skill_file',
      "Read one of a skill's files, one section of it, or its outline.",
      { name, path: z.string(), section: z.string().optional(), outline: z.boolean().optional(), part },
      async (input, { limits }) => {
        const context = forPart(await serving.current(), input.part);
        checkSkill(context.snapshot, serving, input.name);
        const { text } = await read(context, input.name, input.path, { ...input, section: input.section || undefined });
        return partOf(text, limits, input.part, ', or with outline: true to pick a section');
      },
    ),
  ];
}

/** Without a part number, returns the catalog within its budget. With one, pages through the full list. */
async function listSkills(context: DisclosureContext, limits: PartLimits, wanted: number | undefined): Promise<string> {
  const { snapshot } = context;
  if (wanted !== undefined) {
    return partOf(
      describeSkills(snapshot, offeredSkills(snapshot)),
      { ...limits, tokens: MAX_LISTING_PART_TOKENS },
      wanted,
    );
  }
  const budget = new Budget(limits.tokens, limits.bytes, 'bytes').within(snapshot.workspace.settings.catalogBudget);
  const { text, shortened, omitted } = await buildCatalog(context, { budget });
  const more = shortened + omitted > 0 && 'Call again with part: 1 to go through every skill, with whole descriptions.';
  return paragraphs([text, more]) || 'There are no skills.';
}

/** Checks that the skill exists, and that this model may have it. A hidden skill is never suggested in the error. */
function checkSkill(snapshot: Snapshot, serving: Serving, address: string): Entry {
  try {
    return requireAllowed(snapshot.resolve('skill', address), address, snapshot, serving);
  } catch (error) {
    if (!hasCode(error, 'NOT_FOUND') || error instanceof WithheldError) throw error;
    const candidates = (error.candidates ?? []).filter((near) => isOffered(snapshot.resolve('skill', near), snapshot));
    throw new SkillfoldError('NOT_FOUND', error.message, {
      candidates,
      hint: didYouMean(candidates, 'Find one with search_skills.'),
    });
  }
}

/** A tool of its own for templates would cost tokens in every request, and few agents have any. */
function templateIn(address: string, snapshot: Snapshot): string | undefined {
  const isTemplate =
    address.startsWith(TEMPLATE_PREFIX) && snapshot.names('skill').lookUp(address).outcome === 'missing';
  return isTemplate ? address.slice(TEMPLATE_PREFIX.length) : undefined;
}
