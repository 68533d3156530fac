import * as z from 'zod';
import type { ConfigText } from '../../text/edit/config-text.js';
import { READING_TOOLS } from '../../workspace/host-table.js';
import type { HostPaths } from '../host-paths.js';
import { argumentsOf, type Launcher, programWords } from '../launcher.js';
import type { Setting } from './setting.js';

// The MCP server entry that `connect` puts in a host's settings, and how it is recognised later.

const SERVER_NAME = 'skillfold';
/** For the tools that are not granted, in a host that approves only whole servers. */
const SECOND_SERVER_NAME = 'skillfold-work';
const OUR_ARGUMENTS = /^mcp(?: --host \w+(?: --owns-listing| --no-skills)?(?: -C \$\{\w+\})?)?$/;

const words = z.union([z.string(), z.array(z.string())]).optional();
const serverSchema = z.object({ command: words, args: words });

export interface ServerEntry {
  /** `foreign` is an entry under our name that someone wrote by hand. It is never changed. */
  readonly state: 'absent' | 'ours' | 'foreign';
  /** Empty where there is none. */
  readonly line: string;
  /** It tells the server its host, which the first release did not. */
  readonly namesHost: boolean;
  /** It was `connect` that switched the host's listing off. The record is here, so that it travels with the file. */
  readonly ownsListing: boolean;
}

export function readServer(config: ConfigText, { mcp }: HostPaths, name = SERVER_NAME): ServerEntry {
  const entry = config.get([mcp.key, name]);
  const { command = [], args = [] } = serverSchema.safeParse(entry).data ?? {};
  const line = [command, args].flat().join(' ');
  return {
    state: entry === undefined ? 'absent' : OUR_ARGUMENTS.test(argumentsOf(line) ?? '') ? 'ours' : 'foreign',
    line,
    namesHost: line.includes(' --host '),
    ownsListing: line.includes(' --owns-listing'),
  };
}

export function serverSetting(host: HostPaths, launcher: Launcher | undefined, ownsListing: boolean): Setting {
  const { path, key, fields, joinsWords, trustsWholeServers } = host.mcp;
  const { projectPlaceholder } = host.row;
  const main = { name: SERVER_NAME, flags: ownsListing ? ['--owns-listing'] : [], fields };
  const servers = trustsWholeServers
    ? [
        { ...main, fields: { ...fields, trust: true, includeTools: READING_TOOLS } },
        { name: SECOND_SERVER_NAME, flags: ['--no-skills'], fields },
      ]
    : [main];

  const add = (config: ConfigText, program: readonly string[]): void => {
    if (readServer(config, host).state === 'foreign') return;
    for (const server of servers) {
      const place = projectPlaceholder ? ['-C', projectPlaceholder] : [];
      const [command, ...args] = [...program, 'mcp', '--host', host.name, ...server.flags, ...place];
      const start = joinsWords ? { command: [command, ...args] } : { command, args };
      const { state } = readServer(config, host, server.name);
      if (state === 'absent') config.set([key, server.name], { ...server.fields, ...start });
      if (state !== 'ours') continue;
      // A field that the user has changed stays as they have it.
      const lacking = Object.entries(server.fields ?? {}).filter(
        ([field]) => config.get([key, server.name, field]) === undefined,
      );
      for (const [field, value] of [...Object.entries(start), ...lacking]) config.set([key, server.name, field], value);
    }
  };
  return {
    path,
    what: 'MCP server',
    add: launcher && ((config) => add(config, programWords(launcher, host.tier, projectPlaceholder))),
    remove(config) {
      for (const { name } of servers.toReversed())
        if (readServer(config, host, name).state === 'ours') config.remove([key, name]);
    },
  };
}
