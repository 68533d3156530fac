import { type ParseArgsConfig, parseArgs } from 'node:util';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import {
  type Command,
  type CommandTable,
  type Flag,
  type Flags,
  type FlagValues,
  type Found,
  GLOBAL_FLAGS,
} from './command.js';

export interface Words<Specs extends Flags> {
  readonly positionals: readonly string[];
  readonly flags: FlagValues<Specs>;
}

/** For a look at words whose flags are not all known, or not all typed yet. Never fails. */
export function parseLoosely(
  argv: readonly string[],
  specs: Flags,
): { positionals: string[]; flags: Readonly<Record<string, unknown>> } {
  const { positionals, values } = parseArgs({ ...configOf(specs), args: [...argv] });
  return { positionals, flags: values };
}

/** `name` is the command as typed, for hints. */
export function parseWords<Specs extends Flags>(argv: readonly string[], specs: Specs, name: string): Words<Specs> {
  const { tokens = [], positionals } = parseArgs({ ...configOf(specs), args: [...argv], tokens: true });
  const flags: Record<string, unknown> = {};
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    const spec = Object.hasOwn(specs, token.name) ? specs[token.name] : undefined;
    if (!spec) throw usageError(`unknown option ${token.rawName}`, name, adviceOnFlag(token.name, Object.keys(specs)));
    const value = flagValue(spec, token.rawName, token.value, token.inlineValue === true, name);
    flags[token.name] = spec.repeatable ? [flags[token.name] ?? [], value].flat() : value;
  }
  return { positionals, flags: flags as FlagValues<Specs> };
}

/** Gives each of the command's arguments its word, or its list of words. */
export function bindArguments(
  { args, onExtraWord }: Command,
  words: readonly string[],
  name: string,
): (string | string[] | undefined)[] {
  const missing = args.find((arg, index) => !arg.startsWith('[') && words[index] === undefined);
  const form = args.length > 1 ? `Write it as \`skillfold ${name} ${args.join(' ')}\`.` : '';
  if (missing) throw usageError(`${name} needs ${missing.replace('...', '')}`, name, form);
  if (words.length > args.length && !args.at(-1)?.includes('...')) {
    throw usageError(`${name} does not take "${words[args.length]}"`, name, onExtraWord);
  }
  return args.map((arg, index) => (arg.includes('...') ? words.slice(index) : words[index]));
}

export function usageError(message: string, command: string, advice = ''): SkillfoldError {
  const help = `\`skillfold ${command ? `${command} ` : ''}--help\` shows the usage.`;
  return new SkillfoldError('USAGE', message, { hint: `${advice} ${help}`.trim() });
}

/** What other tools call our flags. */
const FLAG_SYNONYMS: ReadonlyMap<string, string> = new Map([
  ['g', 'user'],
  ['global', 'user'],
  ['v', 'version'],
  ['V', 'version'],
]);

function adviceOnFlag(typed: string, known: readonly string[]): string {
  const meant = FLAG_SYNONYMS.get(typed) ?? typed;
  // The nearest name would be its opposite.
  if (meant === 'user' && !known.includes(meant)) return 'This command covers your own tier already.';
  return didYouMean(
    (known.includes(meant) ? [meant] : nearNames(typed, known)).map((flag) => `--${flag}`),
    '',
  );
}

function flagValue(
  spec: Flag,
  flag: string,
  value: string | undefined,
  isInline: boolean,
  command: string,
): string | number | true {
  if (spec.value === undefined) {
    if (value !== undefined) throw usageError(`${flag} takes no value`, command);
    return true;
  }
  if (value === undefined || (!isInline && /^--[a-z]/.test(value)))
    throw usageError(`${flag} needs ${spec.value}`, command);
  if (spec.choices && !spec.choices.includes(value)) {
    throw usageError(`${flag} cannot be "${value}"`, command, `Use one of ${spec.choices.join(', ')}.`);
  }
  if (!spec.numeric) return value;
  if (!/^\d+(?:[,_]\d{3})*$/.test(value)) throw usageError(`${flag} needs a whole number, not "${value}"`, command);
  return Number(value.replace(/[,_]/g, ''));
}

function configOf(specs: Flags): ParseArgsConfig {
  const options = Object.entries(specs).map(([name, { value, short, repeatable = false }]) => {
    return [name, { type: value === undefined ? 'boolean' : 'string', multiple: repeatable, ...(short && { short }) }];
  });
  return { options: Object.fromEntries(options), strict: false, allowPositionals: true };
}

/** `argv` are all the words as typed, in which a subcommand is the first after its command that is no flag or value. */
export async function findCommand(
  commands: CommandTable,
  name: string,
  argv: readonly string[],
): Promise<Found | undefined> {
  const listing = commands.get(name);
  if (!listing) return undefined;
  const { default: loaded } = await listing.load();
  if ('run' in loaded) return { name, summary: listing.summary, command: loaded };
  for (const [second, chosen] of loaded) {
    const { positionals } = parseLoosely(argv, { ...chosen.command.flags, ...GLOBAL_FLAGS });
    if (positionals[positionals.indexOf(name) + 1] === second) return { name: `${name} ${second}`, ...chosen };
  }
  return { name, summary: listing.summary, subcommands: loaded };
}
