import { groupBy } from '../util/collections.js';
import { paragraphs } from '../util/wording.js';
import { type Flags, type Found, GLOBAL_FLAGS } from './command.js';
import { COMMANDS } from './command-table.js';
import type { Output } from './terminal.js';

const MAX_TEXT_WIDTH = 100;
const EXAMPLES = ['activate reviewer', 'list --dir ../team-skills', 'load writing-skills', 'activate --help'];

export function programHelp(output: Output): string {
  const groups = groupBy(COMMANDS, ([, { group }]) => group);
  const labelWidth = Math.max(...[...COMMANDS.keys()].map((name) => name.length));
  return paragraphs([
    wrap('Skillfold lets an AI coding agent use a large library of skills within a fixed budget of context.', output),
    `${output.paint('bold', 'Usage:')} skillfold COMMAND [options]`,
    ...[...groups].map(([title, commands]) => {
      return section(
        title,
        commands.map(([name, { summary }]) => [name.padEnd(labelWidth), summary]),
        output,
      );
    }),
    flagSection('Global options', GLOBAL_FLAGS, output),
    exampleSection(EXAMPLES, output),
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
    `${help}${choices ? `: ${choices.join(', ')}` : ''}${repeatable ? ' (repeatable)' : ''}`,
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
