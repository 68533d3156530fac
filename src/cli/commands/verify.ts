import type { VerifyProblem } from '../../sync/commands/verify.js';
import { paragraphs, plural } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { followingCommand, openSourcesFor } from '../sources-command.js';
import { formatTable } from '../table.js';
import { displayPath } from '../terminal.js';

export default defineCommand({
  args: [],
  flags: USER_FLAG,
  about: 'It needs no network, and exits with 1 on any difference.',
  examples: ['verify', 'verify --user --json'],
  async run(invocation) {
    const result = await (await openSourcesFor(invocation)).verify();
    const rows = result.problems.map(({ problem, source, path }) => [problem, source, displayPath(path), '']);
    const quoted = (command: string): string => `\`${followingCommand(invocation, command)}\``;
    const advice = new Set(result.problems.map(({ problem }) => adviceFor(problem, quoted)));
    return {
      json: () => result,
      text: () =>
        result.ok
          ? `Everything matches the lock: ${plural(result.files, 'file')}.`
          : paragraphs([
              formatTable(invocation.terminal.out, [{ style: 'red' }, {}, {}, {}], rows),
              [...advice].join('\n'),
            ]),
      failed: !result.ok,
    };
  },
});

function adviceFor(problem: VerifyProblem['problem'], quoted: (command: string) => string): string {
  switch (problem) {
    case 'modified':
    case 'added':
      return `${quoted('diff')} shows the edits; ${quoted('eject NAME')} keeps them, and ${quoted('install --force')} replaces them.`;
    case 'missing':
    case 'outdated':
      return `${quoted('install')} restores what the lock pins.`;
    case 'unlocked':
      return `${quoted('sync SOURCE')} brings the lock in line with registry.yaml.`;
  }
}
