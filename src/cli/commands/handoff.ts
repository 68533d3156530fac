import { resolve } from 'node:path';
import { createHandoff, type Handoff, listHandoffs } from '../../api/handoffs.js';
import { readBytes, textOf } from '../../fs/read-file.js';
import { describeNeeds } from '../../providers/handoff/check.js';
import type { HandoffStatus } from '../../providers/handoff/status.js';
import { describeStatus, headline } from '../../providers/handoff/status-text.js';
import { parseJson } from '../../text/data-file.js';
import { plural } from '../../util/wording.js';
import { openWorkspace, type Workspace } from '../../workspace/workspace.js';
import { usageError } from '../arguments.js';
import { defineCommand, defineSubcommands, type Invocation, type Outcome, textOutcome } from '../command.js';
import { readStdinBytes } from '../stdin.js';
import { formatTable } from '../table.js';
import type { Terminal } from '../terminal.js';
import { displayPath } from '../terminal.js';
import { printWarnings } from '../warnings.js';

async function openRun(options: Invocation['options'], run: string): Promise<Handoff> {
  return createHandoff(await openWorkspace(options), run);
}

async function readInput({ cwd, guard }: Workspace, from = '-'): Promise<Buffer> {
  const path = resolve(cwd, from);
  return from === '-' ? readStdinBytes() : readBytes(path, guard.named(path), 'fileBytes');
}

function statusOutcome(terminal: Terminal, status: HandoffStatus): Outcome {
  printWarnings(terminal, status.diagnostics);
  return { json: () => status, text: () => describeStatus(status) };
}

const write = defineCommand({
  args: ['RUN', 'FILE'],
  flags: {
    from: { value: 'PATH', help: 'Take the content from this file, not from stdin' },
    final: { help: "Mark this phase as the run's last" },
  },
  about: 'FILE is phase-NN-NAME.json, which needs a "status", or a note in _work/.',
  examples: [
    'handoff write add-retry phase-01-plan.json --from plan.json',
    'handoff write add-retry _work/api.md < api.md',
  ],
  async run({ args: [run, file], flags, options, terminal }) {
    const workspace = await openWorkspace(options);
    const written = await createHandoff(workspace, run).write(file, await readInput(workspace, flags.from), flags);
    printWarnings(terminal, written.diagnostics);
    return { json: () => written, text: () => `Wrote ${displayPath(written.path)}` };
  },
});

const read = defineCommand({
  args: ['RUN', '[FILE]'],
  flags: {},
  about: "FILE may be a phase's number. Without one, it prints the run's summary and its list of files.",
  examples: ['handoff read add-retry', 'handoff read add-retry _work/api.md', 'handoff read add-retry 1'],
  run: async ({ args: [run, file], options }) => textOutcome(await (await openRun(options, run)).read(file)),
});

const check = defineCommand({
  args: ['RUN', '[NEED...]'],
  flags: { phase: { value: 'N', numeric: true, help: 'Also check the input of this phase' } },
  about: "A NEED is a file, a phase's number, or a gate as gate-2. Without any, every file is checked.",
  examples: ['handoff check add-retry _work/api.md gate-1', 'handoff check add-retry --phase 3'],
  async run({ args: [run, needs], flags, options }) {
    const result = await (await openRun(options, run)).check(needs, flags);
    const text = result.ok
      ? `${run} has all that is needed.`
      : `${run} is not ready:\n${describeNeeds(result.problems)}`;
    return { json: () => result, text: () => text, failed: !result.ok };
  },
});

const gate = defineCommand({
  args: ['RUN', 'GATE', 'passed|failed'],
  flags: {
    name: { value: 'TEXT', help: 'What the gate checks' },
    validator: { value: 'WHO', help: 'Who checked' },
    reason: { value: 'TEXT', help: 'Why it passed or failed' },
  },
  examples: [
    'handoff gate add-retry 1 passed --name Tests',
    'handoff gate add-retry 2 failed --reason "No test for a timeout"',
  ],
  async run({ args: [run, number, result], flags, options, terminal }) {
    const parsed = Number(/^(?:gate[-_]?)?(\d+)$/i.exec(number)?.[1]);
    if (Number.isNaN(parsed)) throw usageError(`"${number}" is not the number of a gate`, 'handoff gate');
    return statusOutcome(terminal, await (await openRun(options, run)).gate(parsed, result as 'passed', flags));
  },
});

const fail = defineCommand({
  args: ['RUN', 'MESSAGE'],
  flags: {
    phase: { value: 'N', numeric: true, help: 'The phase that failed (default: the one under way)' },
    gate: { value: 'N', numeric: true, help: 'The gate that failed' },
    agent: { value: 'WHO', help: 'The agent that failed' },
    type: { value: 'TEXT', help: 'The kind of error' },
    recovery: { value: 'TEXT', help: 'What to do about it' },
    context: { value: 'JSON', help: 'Anything else that helps' },
  },
  examples: ['handoff fail add-retry "2 tests fail" --gate 1 --recovery "Fix the backoff"'],
  async run({ args: [run, message], flags, options, terminal }) {
    const context = flags.context === undefined ? undefined : parseJson(flags.context, '--context');
    return statusOutcome(terminal, await (await openRun(options, run)).fail(message, { ...flags, context }));
  },
});

const status = defineCommand({
  args: ['[RUN]'],
  flags: {},
  examples: ['handoff status', 'handoff status add-retry'],
  async run({ args: [run], options, terminal }) {
    if (run !== undefined) return statusOutcome(terminal, await (await openRun(options, run)).status());
    const runs = listHandoffs(await openWorkspace(options));
    const rows = runs.map((one) => [one.run, String(one.phases.length), headline(one)]);
    const columns = [
      { title: 'RUN', style: 'cyan' },
      { title: 'PHASES', alignRight: true },
      { title: 'STATE' },
    ] as const;
    return {
      json: () => ({ runs }),
      text: () =>
        runs.length > 0 ? formatTable(terminal.out, columns, rows) : 'No runs. `skillfold handoff write` starts one.',
    };
  },
});

const compact = defineCommand({
  args: ['RUN'],
  flags: {
    summary: { value: 'TEXT', help: 'The summary to leave (default: one drawn from the files)' },
    from: { value: 'PATH', help: 'Take the summary from this file, or with -, from stdin' },
  },
  examples: ['handoff compact add-retry --summary "The API pages by cursor."'],
  async run({ args: [run], flags: { summary, from }, options }) {
    const workspace = await openWorkspace(options);
    const given = from === undefined ? summary : textOf(await readInput(workspace, from), from).text;
    const result = await createHandoff(workspace, run).compact({ summary: given });
    return { json: () => result, text: () => result.summary || 'Nothing to archive.' };
  },
});

const clean = defineCommand({
  args: ['RUN'],
  flags: {},
  examples: ['handoff clean add-retry'],
  async run({ args: [run], options }) {
    const result = await (await openRun(options, run)).clean();
    return { json: () => result, text: () => `Removed ${plural(result.removed.length, 'file')} from _work/.` };
  },
});

export default defineSubcommands({
  write: ['Store a phase file or a note', write],
  read: ['Print a file of a run, or its summary', read],
  check: ['Name every missing or invalid dependency', check],
  gate: ["Record a gate's result", gate],
  fail: ['Record an error, and how to recover', fail],
  status: ['Show where to resume, or list the runs', status],
  compact: ['Archive finished phases, and leave a summary', compact],
  clean: ['Remove _work/ from a finished run', clean],
});
