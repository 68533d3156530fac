import { createWorkflows, type Workflows } from '../../api/workflows.js';
import { paragraphs } from '../../util/wording.js';
import type { WorkflowStep } from '../../workflows/run.js';
import { usageError } from '../arguments.js';
import { defineCommand, defineSubcommands, type Invocation, type Outcome, textOutcome } from '../command.js';
import { open, TRACK_FLAG } from '../open.js';
import { formatTable } from '../table.js';
import { VARIABLE_FLAG, variablesOf } from '../variables.js';
import { printWarnings } from '../warnings.js';

async function show(
  invocation: Pick<Invocation, 'options' | 'terminal'>,
  ask: (workflows: Workflows) => Promise<WorkflowStep>,
): Promise<Outcome> {
  const result = await ask(createWorkflows(await open(invocation)));
  printWarnings(invocation.terminal, result.diagnostics);
  return textOutcome(result);
}

const start = defineCommand({
  args: ['[NAME|PATH]'],
  flags: {
    output: { short: 'o', value: 'FILE', help: "The Markdown file for the work, and for the run's state" },
    next: { value: 'STEP', help: 'The way in, where there are several' },
    ...TRACK_FLAG,
    var: { ...VARIABLE_FLAG.var, help: 'A value for {KEY} and {{KEY}}, kept for the whole run' },
  },
  about: "Without a name it starts the track's workflow. An existing FILE keeps its text, and its run is resumed.",
  examples: ['workflow start standard-change --output docs/retry.md', 'workflow start --track quick --output fix.md'],
  run({ args: [workflow], flags: { output, next, track, var: pairs }, ...invocation }) {
    if (!output) throw usageError('workflow start needs --output FILE', 'workflow start');
    const variables = variablesOf(pairs, 'workflow start');
    return show(invocation, (workflows) => workflows.start(output, { workflow, next, track, variables }));
  },
});

const step = defineCommand({
  args: ['FILE'],
  flags: { step: { value: 'STEP', help: 'Fail unless this is the current step' } },
  examples: ['workflow step docs/retry.md'],
  run: ({ args: [file], flags, ...invocation }) => show(invocation, (workflows) => workflows.step(file, flags)),
});

const done = defineCommand({
  args: ['FILE'],
  flags: {
    step: { value: 'STEP', help: 'The step that was done; with it, a repeated call cannot skip one' },
    next: { value: 'STEP', help: "The step's outcome, or the way on where there are several" },
  },
  examples: ['workflow done docs/retry.md --step 1', 'workflow done docs/retry.md --next rejected'],
  run: ({ args: [file], flags, ...invocation }) => show(invocation, (workflows) => workflows.done(file, flags)),
});

const status = defineCommand({
  args: ['FILE'],
  flags: {},
  examples: ['workflow status docs/retry.md'],
  run: ({ args: [file], ...invocation }) => show(invocation, (workflows) => workflows.status(file)),
});

const tracks = defineCommand({
  args: [],
  flags: {},
  examples: ['workflow tracks'],
  async run({ options, terminal }) {
    const result = await createWorkflows(await open({ options, terminal })).tracks();
    printWarnings(terminal, result.diagnostics);
    const blocks = result.tracks.map(({ track, from, workflows }) => {
      const rows = workflows.map(({ name, id, note }) => [
        id ?? name,
        [note, !id && 'not installed'].filter(Boolean).join(', '),
      ]);
      return `${terminal.out.paint('bold', track)} (${from})\n${formatTable(terminal.out, [{ style: 'cyan' }, {}], rows, '  ')}`;
    });
    return { json: () => result, text: () => paragraphs(blocks) };
  },
});

export default defineSubcommands({
  start: ["Print a workflow's instructions and first step", start],
  step: ['Print the current step again', step],
  done: ['Complete the current step, and print the next', done],
  status: ['Show where a run stands', status],
  tracks: ['List the workflows of each track', tracks],
});
