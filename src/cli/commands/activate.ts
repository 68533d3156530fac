import { defineCommand, textOutcome } from '../command.js';
import { discloserFor, open, SESSION_FLAGS, TRACK_FLAG } from '../open.js';
import { printWarnings, summariseWarnings } from '../warnings.js';

export default defineCommand({
  args: ['AGENT'],
  flags: {
    ...TRACK_FLAG,
    budget: { value: 'N', numeric: true, help: 'The most tokens to spend; skills that do not fit are deferred' },
    'allow-missing': { help: 'Go on when a required name is missing or ambiguous' },
    ...SESSION_FLAGS,
  },
  about:
    'That is its instructions, the skills that it declares, and a catalog of the others. AGENT is a name or a file.',
  examples: ['activate reviewer', 'activate my-agent.md --dir ../team-plugins', 'activate skill-author --budget 1500'],
  async run({ args: [agent], flags, options, terminal }) {
    const context = await open({ options, terminal });
    const discloser = await discloserFor(context, flags.session);
    const activation = await discloser.activate(agent, { ...flags, allowMissing: flags['allow-missing'] });
    // Warnings with a line are repairs to the agent's file; the others are about the result.
    summariseWarnings(
      terminal,
      activation.diagnostics.filter(({ line }) => line !== undefined),
    );
    printWarnings(
      terminal,
      activation.diagnostics.filter(({ line }) => line === undefined),
    );
    if (activation.missing.length > 0) terminal.warn(`missing: ${activation.missing.join(', ')}`);
    return textOutcome(activation);
  },
});
