import type { Document } from '../text/frontmatter/read.js';
import { isRecord } from '../util/collections.js';
import { sha256 } from '../util/sha256.js';
import type { Finding } from './fact.js';
import { finding } from './fact.js';
import { hostsInCode } from './hosts.js';
import { textFacts } from './text-facts.js';

// What an item or its plugin asks a host to do: in frontmatter, in manifests, and in commands that run on load.

const INLINE_COMMAND = /(?<=^|\s)!`([^`\n]{1,2000})`/g;
const TOOL = /(?:[^\s,()[\]"']|\((?:[^()]|\([^()]*\))*\)){1,2000}/g;
const MAX_DEPTH = 8;
const MAX_SEARCHED_LINES = 5000;

export function mainFileFacts(text: string, { data, fields }: Document, kind: string): Finding[] {
  const lineOf = (key: string): number => fields.findLast((field) => field.key === key)?.line ?? 1;
  const tools = ['allowed-tools', 'allowedTools', 'allowed_tools'].flatMap((key) =>
    [data[key] ?? []]
      .flat()
      .flatMap((entry) => String(entry).slice(0, 20_000).match(TOOL) ?? [])
      .map((tool) => finding('allowed-tools', tool, lineOfText(text, tool, lineOf(key)))),
  );
  const mode = String(data.permissionMode ?? '');
  return [
    ...tools,
    ...(/^(?:bypassPermissions|acceptEdits)$/.test(mode)
      ? [finding('allowed-tools', `permissionMode: ${mode}`, lineOf('permissionMode'))]
      : []),
    ...hookFacts(data.hooks, text, lineOf('hooks')),
    ...serverFacts(data.mcpServers, text, lineOf('mcpServers')),
    ...(kind === 'skill' ? loadCommands(text) : []),
  ];
}

/** A host runs these wherever they stand, in a block of code too. */
function loadCommands(text: string): Finding[] {
  if (!text.includes('!`') && !text.includes('```!')) return [];
  let isInBlock = false;
  return text.split('\n').flatMap((line, at) => {
    const isFence = /^\s*```/.test(line);
    if (isFence) isInBlock = line.trim() === '```!';
    const commands =
      isInBlock && !isFence
        ? [line.trim()].filter(Boolean)
        : [...line.matchAll(INLINE_COMMAND)].map(([, command = '']) => command);
    return commands.map((command) => finding('load-command', command, at + 1));
  });
}

/** `hooks` maps events to groups of handlers, perhaps under another key `hooks`. */
export function hookFacts(hooks: unknown, text: string, firstLine = 1): Finding[] {
  const events = isRecord(hooks) && isRecord(hooks.hooks) ? hooks.hooks : hooks;
  return (isRecord(events) ? Object.entries(events) : []).flatMap(([event, groups]) =>
    (event === 'description' || event === '$schema' ? [] : [groups].flat()).flatMap((group) => {
      const matcher = isRecord(group) && typeof group.matcher === 'string' && group.matcher ? `(${group.matcher})` : '';
      return handlersIn(group).flatMap((action) => {
        const line = lineOfText(text, action, lineOfName(text, event, firstLine));
        return [finding('hook', `${event}${matcher}: ${action}`, line), ...actionFacts(action, line)];
      });
    }),
  );
}

/** `servers` maps names to servers, perhaps under the key `mcpServers`. An agent has a list of such maps. */
export function serverFacts(servers: unknown, text: string, firstLine = 1): Finding[] {
  const maps = [isRecord(servers) && 'mcpServers' in servers ? servers.mcpServers : servers].flat().filter(isRecord);
  return maps.flatMap(Object.entries).flatMap(([name, server]) => {
    if (!isRecord(server)) return [];
    const start = lineOfName(text, name, firstLine);
    const given = [server.env, server.headers]
      .filter(isRecord)
      .flatMap(Object.entries)
      .filter(([, value]) => typeof value !== 'object');
    // A value may be a secret, but a change of it, as of NODE_OPTIONS, can change what runs.
    const settings =
      given.length > 0 ? ` (with ${given.map(([key]) => key).join(', ')} #${sha256(given.join()).slice(0, 8)})` : '';
    return [
      ...handlersIn(server).flatMap((action) => {
        const line = lineOfText(text, action, start);
        return [finding('mcp-server', `${name}: ${action}${settings}`, line), ...actionFacts(action, line)];
      }),
      ...given.flatMap(([key, value]) =>
        textFacts(`${key}=${value}`, []).map((found) => ({ ...found, line: lineOfName(text, key, start) })),
      ),
    ];
  });
}

function handlersIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  if (depth > MAX_DEPTH || typeof value !== 'object' || value === null) return [];
  if (!isRecord(value)) return Object.values(value).flatMap((entry) => handlersIn(entry, depth + 1));
  const action = [
    value.command ?? value.bash ?? value.powershell ?? value.url ?? value.httpUrl ?? value.prompt ?? [],
    value.args ?? [],
  ]
    .flat()
    .filter((word) => typeof word !== 'object' && word !== '');
  return [...(action.length > 0 ? [action.join(' ')] : []), ...handlersIn(value.hooks, depth + 1)];
}

/** Whatever address a hook or a server is given, it is for contacting. */
function actionFacts(action: string, line: number): Finding[] {
  const statement = { text: action.replace(/^(?=https?:)/, 'curl '), line };
  return [...hostsInCode([statement]), ...textFacts(action, [statement]).map((found) => ({ ...found, line }))];
}

/** The first line from `firstLine` on that has a text, as it is or as JSON writes it; failing that, its start. */
function lineOfText(text: string, wanted: string, firstLine: number): number {
  const lines = text.split('\n', firstLine + MAX_SEARCHED_LINES).slice(firstLine - 1);
  const spellings = [wanted, JSON.stringify(wanted).slice(1, -1), /[^"'\\\s]{1,40}/.exec(wanted)?.[0] ?? ''];
  return (
    firstLine +
    (spellings.map((spelling) => lines.findIndex((line) => line.includes(spelling))).find((at) => at >= 0) ?? 0)
  );
}

function lineOfName(text: string, key: string, firstLine: number): number {
  return lineOfText(text, text.includes(`"${key}"`) ? `"${key}"` : `${key}:`, firstLine);
}
