import { quoteShell } from '../core/escape.js';

/** How the text tells a model to ask for more: a shell command here, a tool call elsewhere. */
export interface HowTo {
  /** Without ids, the general form. */
  load(ids?: readonly string[]): string;
  read(id: string): string;
  readonly search: string;
  readonly template: string;
}

/** `repeatsDirs`: the registry was opened with folders that a later command must be given again. */
export function shellHowTo(repeatsDirs: boolean): HowTo {
  const command = (words: string): string => `\`skillfold ${words}\`${repeatsDirs ? ' (same --dir)' : ''}`;
  return {
    load: (ids) => command(`load ${ids?.map(quoteShell).join(' ') ?? 'NAME'}`),
    read: (id) => command(`read ${quoteShell(id)} FILE`),
    search: command('search WORDS'),
    template: command('template NAME'),
  };
}
