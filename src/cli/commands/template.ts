import { template } from '../../disclosure/templates.js';
import { defineCommand, textOutcome } from '../command.js';
import { open } from '../open.js';
import { VARIABLE_FLAG, variablesOf } from '../variables.js';

export default defineCommand({
  args: ['NAME'],
  flags: VARIABLE_FLAG,
  about: 'Expands {{> other}} and the variables that you give. Every other {{…}} stays as typed.',
  examples: ['template circuit-breakers', 'template pull-request --var title="Retry failed uploads"'],
  async run({ args: [name], flags, options, terminal }) {
    const variables = variablesOf(flags.var, 'template');
    return textOutcome(await template(await open({ options, terminal }), name, { variables }));
  },
});
