import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { memoize } from '../cache/memo.js';
import { matchesWildcards } from '../items/filter.js';
import { type Entry, folderOf } from '../items/item.js';
import { HOSTS, type HostName } from '../workspace/host-table.js';
import type { Workspace } from '../workspace/workspace.js';
import { claudeSettingsFiles } from './claude/settings-files.js';
import type { OptOuts, SkillRule } from './rule.js';

/** Each host's settings files, weakest first. */
function settingsFiles(workspace: Workspace): Partial<Record<HostName, string[]>> {
  const own = (host: HostName, ...names: string[]): string[] =>
    workspace.user ? names.map((name) => resolve(HOSTS[host].userFolder(workspace), name)) : [];
  const project = (...names: string[]): string[] =>
    workspace.project ? names.map((name) => join(workspace.root, name)) : [];
  return {
    claude: claudeSettingsFiles(workspace).reverse(),
    codex: [...own('codex', 'config.toml'), ...project('.codex/config.toml')],
    gemini: [...own('gemini', 'settings.json'), ...project('.gemini/settings.json')],
    copilot: [
      ...own('copilot', 'settings.json'),
      ...project('.github/copilot/settings.json', '.github/copilot/settings.local.json'),
    ],
    opencode: [...own('opencode', 'opencode.json', 'opencode.jsonc'), ...project('opencode.json', 'opencode.jsonc')],
  };
}

/** The skills that the user has switched off in any host. */
export async function findOptOuts(workspace: Workspace): Promise<OptOuts> {
  const files = Object.entries(settingsFiles(workspace)).flatMap(([host, paths]) =>
    paths.filter((path) => existsSync(path)).map((path) => ({ host: host as HostName, path })),
  );
  if (files.length === 0) return { hosts: [], diagnostics: [] };
  const { cacheFolder, home, settings } = workspace;
  return memoize(cacheFolder, ['opt-outs', files, home, settings.limits], async (recorder) => {
    const { readOptOuts } = await import('./read-opt-outs.js');
    return readOptOuts(files, workspace, recorder);
  });
}

export function applyOptOuts(entry: Entry, { hosts }: OptOuts): Entry {
  if (entry.kind !== 'skill') return entry;
  const states = hosts.map((rules) => rules.findLast((rule) => applies(rule, entry))?.state);
  if (states.includes('off')) return { ...entry, hidden: true };
  return states.includes('name-only') ? { ...entry, description: '' } : entry;
}

function applies({ by, value }: SkillRule, entry: Entry): boolean {
  if (by === 'plugin') return entry.plugin === value && entry.source === null;
  if (by === 'path') return [entry.path, folderOf(entry)].includes(value);
  // Hosts call an installed plugin's skill only by its id.
  const isInHostsPlugin = entry.plugin !== null && entry.source === null && entry.tier === 'user';
  const names = isInHostsPlugin ? [entry.id] : [entry.id, entry.name, ...entry.aliases];
  return names.some((name) => matchesWildcards(value, name.toLowerCase()));
}
