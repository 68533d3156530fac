import type { VerifyProblem } from '../../sync/commands/verify.js';
import { paragraphs, plural } from '../../util/wording.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import { openSourcesFor } from '../sync-output.js';
import { formatTable } from '../table.js';
import { displayPath } from '../warnings.js';

const KEEP_OR_REPLACE =
  '`skillfold diff` shows the edits; `skillfold eject NAME` keeps them, and `skillfold install --force` replaces them.';
const RESTORE = '`skillfold install` restores what the lock pins.';
const ADVICE: Readonly<Record<VerifyProblem['problem'], string>> = {
  modified: KEEP_OR_REPLACE,
  added: KEEP_OR_REPLACE,
  missing: RESTORE,
  outdated: RESTORE,
  unlocked: '`skillfold sync SOURCE` brings the lock in line with registry.yaml.',
};

export default defineCommand({
  args: [],
  flags: USER_FLAG,
  about: 'It needs no network, and exits with 1 on any difference.',
  examples: ['verify', 'verify --user --json'],
  async run(invocation) {
    const result = await (await openSourcesFor(invocation)).verify();
    const rows = result.problems.map(({ problem, source, path }) => [problem, source, displayPath(path), '']);
    const advice = new Set(
      result.problems.map(({ problem }) =>
        ADVICE[problem].replace(/`skillfold [^`]*/g, invocation.flags.user ? '$& --user' : '$&'),
      ),
    );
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
