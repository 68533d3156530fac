import { activate } from '../../activation/activate.js';
import { isRepair } from '../../errors/diagnostic-codes.js';
import { defineCommand, textOutcome } from '../command.js';
import { inSession, open, SESSION_FLAGS, TRACK_FLAG } from '../open.js';
import { VARIABLE_FLAG, variablesOf } from '../variables.js';
import { printWarnings, summariseWarnings } from '../warnings.js';

export default defineCommand({
  args: ['AGENT'],
  flags: {
    ...TRACK_FLAG,
    budget: { value: 'N', numeric: true, help: 'The most tokens to spend; skills that do not fit are deferred' },
    'allow-missing': { help: 'Go on when a required name is missing or ambiguous' },
    ...VARIABLE_FLAG,
    ...SESSION_FLAGS,
  },
  about:
    'That is its instructions, the skills that it declares, and a catalog of the others. AGENT is a name or a file.',
  examples: ['activate reviewer', 'activate my-agent.md --dir ../team-plugins', 'activate skill-author --budget 1500'],
  async run({ args: [agent], flags, options, terminal }) {
    const context = await inSession(await open({ options, terminal }), flags.session);
    const variables = variablesOf(flags.var, 'activate');
    const activation = await activate(context, agent, { ...flags, variables, allowMissing: flags['allow-missing'] });
    const { diagnostics } = activation;
    summariseWarnings(terminal, diagnostics.filter(isRepair));
    printWarnings(
      terminal,
      diagnostics.filter((diagnostic) => !isRepair(diagnostic)),
    );
    if (activation.missing.length > 0) terminal.warn(`missing: ${activation.missing.join(', ')}`);
    return textOutcome(activation);
  },
});
