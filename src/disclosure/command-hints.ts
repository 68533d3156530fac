import { quoteShell } from '../util/escape.js';

/** The hints that tell a model how to ask for more: shell commands from the CLI, tool calls from the MCP server. */
export interface CommandHints {
  /** Without ids, the hint has a placeholder for the name. */
  load(ids?: readonly string[]): string;
  read(id: string): string;
  readonly search: string;
  readonly template: string;
  /** How to get a skill that was loaded before. */
  readonly loadAgain: string;
  /** `next` is a placeholder for the way on. Without `step`, the hint names no step to complete. */
  completeStep(file: string, step: string | undefined, next?: string): string;
  /** Any other CLI command. `words` must already be quoted for the shell. */
  command(words: string): string;
}

/** Makes the name that `load_skill` is given a template's. */
export const TEMPLATE_PREFIX = 'template/';

interface ShellOptions {
  /** The words that start the CLI. */
  readonly program?: readonly string[];
  /** Whether `--dir` was given, so that later commands must repeat it. */
  readonly repeatsDirs?: boolean;
  readonly session?: string;
}

export function shellHints({ program = ['skillfold'], repeatsDirs, session }: ShellOptions): CommandHints {
  const start = program.map(quoteShell).join(' ');
  const command = (words: string): string => `\`${start} ${words}\`${repeatsDirs ? ' (same --dir)' : ''}`;
  const inSession = session === undefined ? '' : ` --session ${quoteShell(session)}`;
  return {
    load: (ids) => command(`load ${ids?.map(quoteShell).join(' ') ?? 'NAME'}${inSession}`),
    read: (id) => command(`read ${quoteShell(id)} FILE`),
    search: command('search WORDS'),
    template: command('template NAME'),
    loadAgain: 'force the load',
    completeStep: (file, step, next) =>
      command(
        `workflow done ${quoteShell(file)}${step ? ` --step ${quoteShell(step)}` : ''}${next ? ` --next ${next}` : ''}`,
      ),
    command,
  };
}

/** Hints that name an MCP tool where one exists, and fall back to the shell command. `prefix` is the host's for tools. */
export function toolHints(shell: CommandHints, prefix = ''): CommandHints {
  return {
    ...shell,
    load: (ids) => `${prefix}load_skill${ids ? ` for ${ids.join(', ')}` : ''}`,
    read: (id) => `${prefix}read_skill_file (name: ${id})`,
    completeStep: (file, step, next) =>
      `workflow_step (output: ${file}${step ? `, done: ${step}` : ''}${next ? `, next: ${next}` : ''})`,
    template: `${prefix}load_skill (name: ${TEMPLATE_PREFIX}NAME)`,
    loadAgain: `call ${prefix}load_skill with part: 1`,
    search: prefix ? `${prefix}search_skills` : 'search_skills or list_skills',
  };
}
