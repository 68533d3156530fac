import type { RegistryOptions } from '../disclosure/context.js';
import type { Terminal } from './terminal.js';

export interface Flag {
  readonly help: string;
  /** The placeholder for its value in the help. Without one, the flag is a switch. */
  readonly value?: string;
  readonly short?: string;
  readonly repeatable?: true;
  /** Its value is a whole number. */
  readonly numeric?: true;
  readonly choices?: readonly string[];
}

export type Flags = Readonly<Record<string, Flag>>;

type ValueOf<Spec extends Flag> = Spec extends { repeatable: true }
  ? string[]
  : Spec extends { numeric: true }
    ? number
    : Spec extends { choices: readonly (infer Choice)[] }
      ? Choice
      : Spec extends { value: string }
        ? string
        : boolean;

export type FlagValues<Specs extends Flags> = { readonly [Name in keyof Specs]?: ValueOf<Specs[Name]> };

/** `NAME` is required, `[NAME]` is optional, and `...` takes all the rest. */
type ArgumentValues<Names extends readonly string[]> = {
  readonly [Index in keyof Names]: Names[Index] extends `${string}...${string}`
    ? string[]
    : Names[Index] extends `[${string}]`
      ? string | undefined
      : string;
};

export interface Invocation<Names extends readonly string[] = readonly string[], Specs extends Flags = Flags> {
  readonly args: ArgumentValues<Names>;
  readonly flags: FlagValues<Specs>;
  /** From the global flags. */
  readonly options: RegistryOptions;
  readonly terminal: Terminal;
  /** All commands, for the one that completes their names. */
  readonly commands: CommandTable;
}

export interface Outcome {
  /** What `--json` prints. Both forms are functions, since only one is ever needed. */
  readonly json: () => unknown;
  /** The text, or its lines where there may be thousands. */
  readonly text: () => string | Generator<string>;
  /** The command ran, and found problems. */
  readonly failed?: boolean;
}

export interface Command<Names extends readonly string[] = readonly string[], Specs extends Flags = Flags> {
  readonly args: Names;
  readonly flags: Specs;
  /** For the help: more than the summary says. */
  readonly about?: string;
  /** Advice for someone who gives it a word too many. */
  readonly onExtraWord?: string;
  /** Each without the program's name. */
  readonly examples: readonly string[];
  /** Resolves to nothing when it has done its own printing. */
  run(invocation: Invocation<Names, Specs>): Promise<Outcome | undefined>;
}

export function defineCommand<const Names extends readonly string[], const Specs extends Flags>(
  command: Command<Names, Specs>,
): Command {
  return command as unknown as Command;
}

/** The commands under one name, by their second word. */
export type Subcommands = ReadonlyMap<string, { readonly summary: string; readonly command: Command }>;

export function defineSubcommands(
  commands: Readonly<Record<string, [summary: string, command: Command]>>,
): Subcommands {
  return new Map(Object.entries(commands).map(([name, [summary, command]]) => [name, { summary, command }]));
}

/** For a result whose `text` is all that people and models need. */
export function textOutcome(result: { readonly text: string }): Outcome {
  return { json: () => result, text: () => result.text };
}

export const GLOBAL_FLAGS = {
  cwd: { short: 'C', value: 'DIR', help: 'Run as if started in DIR' },
  dir: {
    value: 'PATH',
    repeatable: true,
    help: 'One more project root: a plugin, a marketplace or any folder of skills',
  },
  'no-user': { help: 'Leave out the user tier' },
  'no-bundled': { help: 'Leave out the bundled tier' },
  json: { help: 'Print the result, or the error, as JSON' },
  verbose: { help: 'Print every warning, not a summary' },
  help: { short: 'h', help: 'Show help' },
  version: { help: 'Show the version' },
} as const satisfies Flags;

export function registryOptionsOf(flags: Readonly<Record<string, unknown>>): RegistryOptions {
  return { cwd: flags.cwd, dirs: flags.dir, user: !flags['no-user'], bundled: !flags['no-bundled'] } as RegistryOptions;
}

export interface CommandListing {
  readonly group: string;
  readonly summary: string;
  /** A command's code loads only when it runs. */
  readonly load: () => Promise<{ default: Command | Subcommands }>;
}

/** A command, or one that still needs its second word. */
export type Found = { readonly name: string; readonly summary: string } & (
  | { readonly command: Command; readonly subcommands?: undefined }
  | { readonly command?: undefined; readonly subcommands: Subcommands }
);

export type CommandTable = ReadonlyMap<string, CommandListing>;
