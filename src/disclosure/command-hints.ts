import { quoteShell } from '../util/escape.js';

/** How the text tells a model to ask for more: a shell command here, a tool call elsewhere. */
export interface CommandHints {
  /** Without ids, the general form. */
  load(ids?: readonly string[]): string;
  read(id: string): string;
  readonly search: string;
  readonly template: string;
  /** `choose` asks for the way on as well. Without a step, nothing is completed. */
  completeStep(file: string, step: string | undefined, choose: boolean): string;
  /** Any other command of the CLI, from its words as a shell takes them. */
  command(words: string): string;
}

interface ShellOptions {
  /** The words that start the CLI. */
  readonly program?: readonly string[];
  /** The registry was opened with folders that a later command must be given again. */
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
    completeStep: (file, step, choose) =>
      command(
        `workflow done ${quoteShell(file)}${step ? ` --step ${quoteShell(step)}` : ''}${choose ? ' --next STEP' : ''}`,
      ),
    command,
  };
}

/** Names the tools where there is one, and the shell's commands elsewhere. */
export function toolHints(shell: CommandHints): CommandHints {
  return {
    ...shell,
    load: (ids) => (ids ? `load_skill for ${ids.join(', ')}` : 'load_skill'),
    read: (id) => `read_skill_file (name: ${id})`,
    completeStep: (file, step, choose) =>
      `workflow_step (output: ${file}${step ? `, done: ${step}` : ''}${choose ? ', next: STEP' : ''})`,
    search: 'search_skills or list_skills',
  };
}
