import { openDisclosureContext, type RegistryOptions } from '../disclosure/context.js';
import { listItemFiles } from '../items/files.js';
import { checkKind, KINDS, type Kind } from '../items/kinds.js';
import { sourcesIn } from '../sources/config.js';
import { unique } from '../util/collections.js';
import { HOOKED_HOSTS, TARGETS } from '../workspace/host-table.js';
import { findCommand, parseLoosely } from './arguments.js';
import { type CommandTable, type Flags, GLOBAL_FLAGS, registryOptionsOf } from './command.js';

/** What `NAME` stands for where it is not a skill. `null` is a name that does not exist yet. */
const NAMED: Readonly<Record<string, string | null>> = {
  template: 'template',
  'workflow start': 'workflow',
  remove: 'SOURCE',
  new: null,
};

/** What could stand for the last of these words, which is the one being typed. */
export async function complete(commands: CommandTable, words: readonly string[]): Promise<string[]> {
  const typed = words.at(-1) ?? '';
  return (await candidates(commands, words.slice(0, -1), typed)).filter((candidate) => candidate.startsWith(typed));
}

async function candidates(
  commands: CommandTable,
  before: readonly string[],
  typed: string,
): Promise<readonly string[]> {
  const found = await findCommand(commands, parseLoosely(before, GLOBAL_FLAGS).positionals[0] ?? '', before);
  const specs: Flags = { ...found?.command?.flags, ...GLOBAL_FLAGS };
  const { positionals, flags } = parseLoosely(before, specs);
  const previous = Object.entries(specs).find(([name, { short }]) =>
    [`--${name}`, `-${short}`].includes(before.at(-1) ?? ''),
  )?.[1];
  if (typed.startsWith('-') && !previous?.value) return Object.keys(specs).map((name) => `--${name}`);
  if (!previous?.value && !found?.command) return [...(found?.subcommands ?? commands).keys()];

  const operands = positionals.slice(found?.name.split(' ').length);
  const args = found?.command?.args ?? [];
  const placeholder =
    previous?.value ?? args[operands.length] ?? (args.at(-1)?.includes('...') ? args.at(-1) : '') ?? '';
  const word = placeholder.replace(/[[\].]|\|PATH/g, '');
  const options = registryOptionsOf(flags);
  const name = found?.name ?? '';
  if (previous?.choices) return previous.choices;
  if (/^[a-z|]+$/.test(word)) return word.split('|');
  if (word === 'KIND') return KINDS;
  if (word === 'HOST') return name === 'hook' ? HOOKED_HOSTS : TARGETS;
  if (word === 'AGENT') return namesOf('agent', options);
  if (word === 'FILE' && name === 'read') {
    const { snapshot } = await openDisclosureContext(options);
    const skill = snapshot.resolve('skill', operands[0] ?? '');
    return listItemFiles(skill, snapshot.guardOf(skill)).files;
  }
  const meaning =
    word === 'NAME' && !previous?.value ? (name in NAMED ? NAMED[name] : String(flags.kind ?? 'skill')) : null;
  if (meaning === 'SOURCE' || (word === 'SOURCE' && name === 'sync')) {
    return sourcesIn((await openDisclosureContext(options)).snapshot.workspace.project?.settings ?? {}).map(
      (source) => source.name,
    );
  }
  return meaning ? namesOf(checkKind(meaning), options) : [];
}

async function namesOf(kind: Kind, options: RegistryOptions): Promise<string[]> {
  const snapshot = (await openDisclosureContext(options)).snapshot.viewFor(kind);
  const names = snapshot.names(kind);
  return unique(
    snapshot.winners(kind).flatMap((entry) => [names.shortestAddressOf(entry), names.addressOf(entry)]),
  ).sort();
}
