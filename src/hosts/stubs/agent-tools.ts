import * as z from 'zod';
import { splitList, textList } from '../../text/schemas.js';
import { unique } from '../../util/collections.js';

// Agents name their tools as their author's host does. Here all go by Claude Code's names.

/** Each tool's name in Gemini CLI, then its other spellings. */
const SPELLINGS: Readonly<Record<string, readonly [gemini: string, ...others: string[]]>> = {
  Bash: ['run_shell_command', 'shell', 'execute'],
  Edit: ['replace', 'patch'],
  Glob: ['glob', 'list', 'list_directory'],
  Grep: ['grep_search', 'search_file_content', 'search'],
  Read: ['read_file', 'read_many_files', 'view'],
  WebFetch: ['web_fetch', 'fetch'],
  WebSearch: ['google_web_search', 'web'],
  Write: ['write_file', 'create'],
};
const switchesSchema = z.record(z.string(), z.boolean()).catch({});

/** The tools that an agent lists. Undefined where it has no list, and so may use all that it does not deny. */
export function listedTools(written: readonly string[] | undefined): string[] | undefined {
  return written && unique(written.map(claudeName));
}

export function deniedTools(data: Readonly<Record<string, unknown>>): string[] {
  const switchedOff = Object.entries(switchesSchema.parse(data.tools)).flatMap(([name, isOn]) => (isOn ? [] : name));
  const disallowed = textList.safeParse(data.disallowedTools).data?.flatMap(splitList) ?? [];
  return unique([...disallowed, ...switchedOff].map(claudeName));
}

/** For a host that has only a list of what is allowed. */
export function allowedTools(
  listed: readonly string[] | undefined,
  denied: readonly string[],
): readonly string[] | undefined {
  return denied.length === 0 ? listed : (listed ?? Object.keys(SPELLINGS)).filter((tool) => !denied.includes(tool));
}

export function geminiTools(tools: readonly string[]): string[] {
  return Object.entries(SPELLINGS).flatMap(([tool, [its]]) => (mayUse(tools, tool) ? its : []));
}

/** Whether an agent may use any of these tools. */
export function mayUse(tools: readonly string[] | undefined, ...names: string[]): boolean {
  return (
    tools?.some(
      (tool) => tool === '*' || names.some((name) => name.toLowerCase() === tool.replace(/\(.*/, '').toLowerCase()),
    ) ?? true
  );
}

function claudeName(written: string): string {
  const lower = written.toLowerCase();
  return (
    Object.entries(SPELLINGS).find(([name, others]) => name.toLowerCase() === lower || others.includes(lower))?.[0] ??
    written
  );
}
