import * as z from 'zod';
import type { ConfigText } from '../text/edit/config-text.js';
import type { HostPaths } from './host-paths.js';
import { isOurCommand, type Launcher } from './launcher.js';

// The MCP server entry that `connect` puts in a host's settings, and how it is recognised later.

const SERVER_NAME = 'skillfold';

const words = z.union([z.string(), z.array(z.string())]).optional();
const serverSchema = z.object({ command: words, args: words });

/** `foreign` is an entry under our name that someone wrote by hand. It is never changed. */
export function serverState(config: ConfigText, host: HostPaths): 'absent' | 'ours' | 'foreign' {
  if (config.get([host.mcp.key, SERVER_NAME]) === undefined) return 'absent';
  return isOurCommand(serverCommand(config, host), 'mcp') ? 'ours' : 'foreign';
}

/** The entry's command line. Empty where there is none. */
export function serverCommand(config: ConfigText, { mcp }: HostPaths): string {
  const { command = [], args = [] } = serverSchema.safeParse(config.get([mcp.key, SERVER_NAME])).data ?? {};
  return [command, args].flat().join(' ');
}

export function addServer(config: ConfigText, host: HostPaths, launcher: Launcher): void {
  const { key, fields, joinsWords } = host.mcp;
  // On Windows a global install is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && launcher.words.length === 1 ? ['cmd', '/c'] : [];
  const [command, ...args] = [...shell, ...launcher.words, 'mcp'];
  const start = joinsWords ? { command: [command, ...args] } : { command, args };
  const state = serverState(config, host);
  if (state === 'absent') config.set([key, SERVER_NAME], { ...fields, ...start });
  if (state === 'ours')
    for (const [field, value] of Object.entries(start)) config.set([key, SERVER_NAME, field], value);
}

export function removeServer(config: ConfigText, host: HostPaths): void {
  if (serverState(config, host) === 'ours') config.remove([host.mcp.key, SERVER_NAME]);
}
