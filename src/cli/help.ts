import { groupBy } from '../util/collections.js';
import { paragraphs } from '../util/wording.js';
import { type Flags, type Found, GLOBAL_FLAGS } from './command.js';
import { COMMANDS } from './command-table.js';
import type { Output } from './terminal.js';

const MAX_TEXT_WIDTH = 100;
const EXAMPLES = ['init', 'add obra/superpowers', 'connect claude', 'search review a pull request'];
/** What most people need, in the order in which they need it. */
const COMMON = [
  'init',
  'add',
  'connect',
  'list',
  'search',
  'load',
  'stats',
  'audit',
  'sync',
  'install',
  'new',
  'doctor',
];

export function programHelp(output: Output, isWhole: boolean): string {
  const width = Math.max(...(isWhole ? [...COMMANDS.keys()] : COMMON).map((name) => name.length));
  const described = (title: string, names: readonly string[]): string =>
    section(
      title,
      names.map((name) => [name.padEnd(width), COMMANDS.get(name)?.summary ?? '']),
      output,
    );
  const groups = [...groupBy(COMMANDS.keys(), (name) => COMMANDS.get(name)?.group ?? '')];
  const others = [...COMMANDS.keys()].filter((name) => !COMMON.includes(name));
  return paragraphs([
    wrap('Skillfold puts the right skill in front of your coding agent, from a library of any size.', output),
    `${output.paint('bold', 'Usage:')} skillfold COMMAND [options]`,
    ...(isWhole
      ? groups.map(([title, names]) => described(title, names))
      : [
          described('Commands', COMMON),
          `${output.paint('bold', 'More commands:')}\n  ${wrap(others.join(', '), output, 2)}`,
        ]),
    flagSection('Global options', GLOBAL_FLAGS, output),
    exampleSection(EXAMPLES, output),
    wrap('`skillfold COMMAND --help` explains one command, and `skillfold --help --all` describes them all.', output),
  ]);
}

export function commandHelp({ name, summary, command, subcommands }: Found, output: Output): string {
  if (!command) {
    const listed = [...subcommands];
    return paragraphs([
      wrap(`${summary}.`, output),
      `${output.paint('bold', 'Usage:')} skillfold ${name} COMMAND [options]`,
      section(
        'Commands',
        listed.map(([word, sub]) => [[word, ...sub.command.args].join(' '), sub.summary]),
        output,
      ),
      exampleSection(
        listed.flatMap(([, sub]) => sub.command.examples.slice(0, 1)),
        output,
      ),
    ]);
  }
  return paragraphs([
    wrap([`${summary}.`, command.about].filter(Boolean).join(' '), output),
    `${output.paint('bold', 'Usage:')} ${['skillfold', name, ...command.args, '[options]'].join(' ')}`,
    flagSection('Options', command.flags, output),
    flagSection('Global options', GLOBAL_FLAGS, output),
    exampleSection(command.examples, output),
  ]);
}

function flagSection(title: string, flags: Flags, output: Output): string {
  const rows = Object.entries(flags).map(([name, { short, value, help, choices, repeatable }]): [string, string] => [
    [short && `-${short},`, `--${name}`, value].filter(Boolean).join(' '),
    `${help}${choices ? ` (${choices.join(', ')})` : ''}${repeatable ? ' (repeatable)' : ''}`,
  ]);
  return rows.length > 0 ? section(title, rows, output) : '';
}

function exampleSection(examples: readonly string[], output: Output): string {
  return [output.paint('bold', 'Examples:'), ...examples.map((example) => `  skillfold ${example}`)].join('\n');
}

function section(title: string, rows: readonly [label: string, text: string][], output: Output): string {
  const width = Math.max(...rows.map(([label]) => label.length));
  const lines = rows.map(
    ([label, text]) => `  ${output.paint('cyan', label.padEnd(width))}  ${wrap(text, output, width + 4)}`,
  );
  return [output.paint('bold', `${title}:`), ...lines].join('\n');
}

function wrap(text: string, output: Output, indent = 0): string {
  const room = Math.max(20, Math.min(output.width, MAX_TEXT_WIDTH) - indent);
  return text.replace(new RegExp(`(?=.{${room + 1}})(.{1,${room}}) `, 'g'), `$1\n${' '.repeat(indent)}`);
}
