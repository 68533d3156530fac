import { basename, dirname, join } from 'node:path';
import type { Entry } from '../items/item.js';
import { isSkillFile } from '../items/kinds.js';
import type { Workspace } from '../workspace/workspace.js';

/** What the placeholders in an item's text stand for. */
export interface Placeholders {
  readonly skill?: string;
  readonly plugin?: string;
  readonly project?: string;
  readonly pluginData?: string;
  readonly session?: string;
}

/** In the spellings of Claude Code, Codex, Cursor, Gemini CLI and OpenClaw. */
const PLACEHOLDERS: Readonly<Record<string, keyof Placeholders>> = {
  CLAUDE_SKILL_DIR: 'skill',
  CLAUDE_PLUGIN_ROOT: 'plugin',
  CODEX_PLUGIN_ROOT: 'plugin',
  CURSOR_PLUGIN_ROOT: 'plugin',
  CLAUDE_PLUGIN_DATA: 'pluginData',
  CLAUDE_PROJECT_DIR: 'project',
  CLAUDE_SESSION_ID: 'session',
  extensionPath: 'plugin',
  workspacePath: 'project',
};

/** A placeholder with nothing to stand for stays as typed, and so does JavaScript's `${baseDir}`. */
export function fillPlaceholders(text: string, values: Placeholders): string {
  return text.replace(/\$\{(\w{1,32})\}|(?<![${])\{baseDir\}/g, (typed, name?: string) => {
    const key = name === undefined ? 'skill' : Object.hasOwn(PLACEHOLDERS, name) ? PLACEHOLDERS[name] : undefined;
    return (key && values[key]) ?? typed;
  });
}

export function placeholdersOf(
  { root, home, variables }: Workspace,
  { path, plugin, bundleFolder }: Pick<Entry, 'path' | 'plugin' | 'bundleFolder'>,
  session = variables.CLAUDE_CODE_SESSION_ID ?? variables.CLAUDE_SESSION_ID,
): Placeholders {
  return {
    skill: isSkillFile(basename(path)) ? dirname(path) : undefined,
    plugin: bundleFolder ?? undefined,
    project: root,
    pluginData: plugin === null ? undefined : pluginDataFolder(plugin, bundleFolder ?? '', home),
    session,
  };
}

/** A plugin that Claude Code installed keeps the folder that it has there, and any other gets one of ours. */
function pluginDataFolder(plugin: string, folder: string, home: string): string {
  const [, plugins, marketplace] = /^(.*[/\\]plugins)[/\\]cache[/\\]([^/\\]+)[/\\]/.exec(folder) ?? [];
  const name = (marketplace ? `${plugin}@${marketplace}` : plugin).replace(/[^\p{L}\p{N}_-]/gu, '-');
  return join(plugins ?? join(home, '.skills'), 'data', name);
}

/** Fills in what the user typed after a skill's name. `$0` and `$1` stay, since in most skills they are a script's. */
export function fillArguments(text: string, args: string): string {
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  return text.replace(/\$ARGUMENTS(?:\[(\d+)\]|\b)/g, (_, at?: string) =>
    at === undefined ? args : (words[Number(at)] ?? ''),
  );
}
