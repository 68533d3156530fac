import { McpServer } from '@modelcontextprotocol/server';
import { SkillsExtension } from '@modelcontextprotocol/server/ext/skills';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Budget } from '../disclosure/budget.js';
import { buildCatalog } from '../disclosure/catalog.js';
import { byCatalogPriority } from '../disclosure/catalog-layout.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { offeredSkills } from '../disclosure/offered.js';
import { driftLine } from '../hosts/drift-line.js';
import { CUT_INSTRUCTIONS, catalogLimit, openingCatalog } from '../hosts/host-catalog.js';
import { type HostView, openView } from '../hosts/view.js';
import type { Entry } from '../items/item.js';
import { installIfOutdated } from '../registry/catch-up.js';
import { agentTool } from '../tools/agent-tools.js';
import { bareServing } from '../tools/serving.js';
import { skillTools } from '../tools/skill-tools.js';
import { workflowTools } from '../tools/workflow-tools.js';
import { version } from '../util/build-info.js';
import { oneLine, paragraphs, plural, shorten } from '../util/wording.js';
import type { ClientName } from '../workspace/host-table.js';
import { hostServing } from './host-serving.js';
import { registerPrompts } from './prompts.js';
import { registerTools } from './register-tools.js';
import { RegistrySkillSource } from './skill-source.js';
import { openTransport } from './transport.js';

const MORE_NAMES_BUDGET = new Budget(160, 1900, 'bytes');
const MAX_LINE_CHARS = 300;

export interface ServeOptions {
  /** The host that starts the server, whose limits and wording it then follows. */
  readonly host?: ClientName;
  /** `false` serves only agents and workflows. */
  readonly skills?: boolean;
}

/** Serves over stdio, until stdin closes. */
export async function serve(
  found: DisclosureContext,
  { host, skills = true }: ServeOptions,
  warn: (message: string) => void,
): Promise<void> {
  const opened = { ...found, snapshot: await installIfOutdated(found.snapshot) };
  const view = host && (await openView(host, opened.snapshot));
  const serving = view ? hostServing(view, opened) : bareServing(opened);
  const { instructions, moreNames } = skills
    ? await introduce(serving.context, view)
    : { instructions: undefined, moreNames: '' };
  const source = new RegistrySkillSource(opened.snapshot, warn);
  // No connected host asks for the extension, and some add tools of their own for a server that has resources.
  const extensions = view
    ? []
    : [new SkillsExtension({ source, onWarning: ({ path, message }) => warn(`${path}: ${message}`) })];
  serveStdio(
    () => {
      const server = new McpServer(
        { name: 'skillfold', version },
        { instructions, extensions, capabilities: { prompts: {} } },
      );
      const reading = [...(skills ? skillTools(serving, moreNames) : []), agentTool(serving)];
      registerTools(server, serving, reading, { readOnlyHint: true });
      registerTools(server, serving, workflowTools(serving), { destructiveHint: false });
      if (skills) registerPrompts(server, serving);
      return server;
    },
    { transport: openTransport(warn), onerror: (error) => warn(shorten(oneLine(error.message), MAX_LINE_CHARS)) },
  );
}

async function introduce(
  context: DisclosureContext,
  view: HostView | undefined,
): Promise<{ instructions: string; moreNames: string }> {
  const offered = offeredSkills(context.snapshot);
  // It is all that a model has while the hooks await trust, and Codex shows only one line.
  const sentence = `A library of ${plural(offered.length, 'skill')} with instructions for specific tasks. Before specialised work, call search_skills({query}), then follow what load_skill({name}) gives.`;
  if (view?.row.catalogBy === 'hook') return { instructions: sentence, moreNames: '' };
  // A host with hooks is told by those.
  const drift = view?.row.hooks ? '' : driftLine(context);
  const { text, omitted } = await (view
    ? openingCatalog(context, view, catalogLimit(view.row).after(drift))
    : buildCatalog(context, { budget: CUT_INSTRUCTIONS.after(drift) }));
  const ours = offered.filter((skill) => !view?.lists(skill));
  const introduction = text || (offered.length > 0 ? sentence : 'There are no skills yet.');
  return { instructions: paragraphs([drift, introduction]), moreNames: namesPast(context, ours, omitted) };
}

/** Lists as many as fit of the skills that the instructions omitted. */
function namesPast({ snapshot }: DisclosureContext, skills: readonly Entry[], omitted: number): string {
  let text = '';
  for (const entry of omitted > 0 ? byCatalogPriority(skills).slice(-omitted) : []) {
    const longer = `${text ? `${text},` : ' More skills:'} ${snapshot.names('skill').shortestAddressOf(entry)}`;
    if (!MORE_NAMES_BUDGET.fits(longer)) break;
    text = longer;
  }
  return text;
}
