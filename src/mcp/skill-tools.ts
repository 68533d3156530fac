import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { activate } from '../activation/activate.js';
import { catalog } from '../disclosure/catalog.js';
import { describeSkills } from '../disclosure/catalog-formats.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { load } from '../disclosure/load.js';
import { isOffered, offeredSkills } from '../disclosure/offered.js';
import { read } from '../disclosure/read.js';
import { didYouMean } from '../errors/near-names.js';
import { hasCode, SkillfoldError } from '../errors/skillfold-error.js';
import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';
import { search } from '../search/search.js';
import { paragraphs } from '../util/wording.js';
import { MAX_RESULT_TOKENS, partOf } from './results.js';
import { part, toolAdder } from './tool.js';

// The tools keep no ledger: an agent and its sub-agents may share a connection, so every load returns the full text.

const MAX_LISTING_PART_TOKENS = 8000;
const name = z.string();

/** `moreNames` are skills that the server's instructions had no room for. */
export function registerSkillTools(server: McpServer, context: DisclosureContext, moreNames: string): void {
  const { snapshot } = context;
  const tool = toolAdder(server, { readOnlyHint: true });

  tool('list_skills', 'List the skills.', { part }, (input) => listSkills(context, input.part));
  tool('search_skills', 'Find skills by keywords or a whole task.', { query: z.string() }, async ({ query }) => {
    // A load gives a skill as it is now, so the search goes by that too. Skills that are new stay unknown.
    const now = await snapshot.reopen();
    const isKnown = ({ name, path }: Entry): boolean =>
      snapshot
        .names('skill')
        .named(name)
        .some((known) => known.path === path);
    const found = (await search(now, query))
      .map(({ entry }) => entry)
      .filter((entry) => isOffered(entry, now) && isKnown(entry));
    return partOf(describeSkills(now, found) || 'No skill matches. Try other words, or list_skills.');
  });
  tool('load_skill', `Load a skill's instructions.${moreNames}`, { name, part }, async (input) =>
    partOf((await load(context, [checkSkill(snapshot, input.name)])).text, input.part),
  );
  tool(
    'read_skill_file',
    "Read one of a skill's files, one section of it, or its outline.",
    { name, path: z.string(), section: z.string().optional(), outline: z.boolean().optional(), part },
    async (input) => {
      const { text } = await read(context, checkSkill(snapshot, input.name), input.path, {
        ...input,
        section: input.section || undefined,
      });
      return partOf(text, input.part, ', or with outline: true to pick a section');
    },
  );
  tool('activate_agent', "Get an agent's instructions, skills and context.", { name, part }, async (input) =>
    partOf(await activateByName(context, input.name), input.part),
  );
}

/** Accepts only a name, because a path would let a model read any Markdown file on the machine. */
export async function activateByName(context: DisclosureContext, agent: string): Promise<string> {
  const budget = Math.min(context.snapshot.workspace.settings.budget ?? MAX_RESULT_TOKENS, MAX_RESULT_TOKENS);
  return (await activate(context, context.snapshot.resolve('agent', agent), { allowMissing: true, budget })).text;
}

/** Without a part number, returns the catalog within its budget. With one, pages through the full list. */
async function listSkills(context: DisclosureContext, wanted: number | undefined): Promise<string> {
  const { snapshot } = context;
  if (wanted !== undefined) {
    return partOf(describeSkills(snapshot, offeredSkills(snapshot)), wanted, '', MAX_LISTING_PART_TOKENS);
  }
  const budget = Math.min(snapshot.workspace.settings.catalogBudget, MAX_RESULT_TOKENS);
  const { text, shortened, omitted } = await catalog(context, { budget });
  const more = shortened + omitted > 0 && 'Call again with part: 1 to go through every skill, with whole descriptions.';
  return paragraphs([text, more]) || 'There are no skills.';
}

/** Checks that the skill exists. A hidden skill can be loaded by name, but is never suggested in the error. */
function checkSkill(snapshot: Snapshot, address: string): string {
  try {
    snapshot.resolve('skill', address);
    return address;
  } catch (error) {
    if (!hasCode(error, 'NOT_FOUND')) throw error;
    const candidates = (error.candidates ?? []).filter((near) => isOffered(snapshot.resolve('skill', near), snapshot));
    throw new SkillfoldError('NOT_FOUND', error.message, {
      candidates,
      hint: didYouMean(candidates, 'Find one with search_skills.'),
    });
  }
}
