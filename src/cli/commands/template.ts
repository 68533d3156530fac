import { template } from '../../disclosure/templates.js';
import { usageError } from '../arguments.js';
import { defineCommand, textOutcome } from '../command.js';
import { open } from '../open.js';

export default defineCommand({
  args: ['NAME'],
  flags: { var: { value: 'KEY=VALUE', repeatable: true, help: 'A value for {{KEY}}' } },
  about: 'Expands {{> other}} and the variables that you give. Every other {{…}} stays as typed.',
  examples: ['template circuit-breakers', 'template pull-request --var title="Retry failed uploads"'],
  async run({ args: [name], flags, options, terminal }) {
    const variables = Object.fromEntries((flags.var ?? []).map(splitPair));
    return textOutcome(await template(await open({ options, terminal }), name, { variables }));
  },
});

function splitPair(pair: string): [string, string] {
  const equals = pair.indexOf('=');
  if (equals < 1) throw usageError(`--var needs KEY=VALUE, not "${pair}"`, 'template');
  return [pair.slice(0, equals), pair.slice(equals + 1)];
}
