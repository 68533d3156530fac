import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { agent, CLI, plugin, sandbox, skill } from '../support/sandbox.js';

const FILES = {
  ...plugin('.skills/skills/kit', 'kit'),
  '.skills/skills/kit/zebra/SKILL.md': skill('zebra'),
  '.skills/skills/kit/zebra/guide.md': 'Text.',
  '.skills/skills/z$(touch ran)/SKILL.md': 'Named after its folder.',
  '.skills/agents/zoo.md': agent(''),
};

test.each([
  ['act', ['activate']],
  ['activate z', ['zoo']],
  ['load writing-skills ze', ['zebra']],
  ['read zebra g', ['guide.md']],
  ['resolve --kind agent z', ['zoo']],
  ['catalog --format x', ['xml']],
  ['catalog --fu', ['--full']],
  ['connect c', ['claude', 'codex', 'cursor', 'copilot', 'cline', 'continue']],
])('%j completes to %j', async (line, words) => {
  const { stdout } = await sandbox(FILES).run('completion', 'bash', '--', ...line.split(' '));
  expect(stdout.trim().split('\n')).toEqual(words);
});

const bash = (line) => `COMP_LINE='${line}'; COMP_POINT=99; _skillfold; printf '%s\\n' "\${COMPREPLY[@]}"`;

test.for([
  [
    'bash',
    `source <(skillfold completion bash); COMP_WORDBREAKS=:; ${bash('skillfold load kit:z')}; ${bash('skillfold load z$')}`,
    'zebra\nz\\$\\(touch\\ ran\\)\n',
  ],
  [
    'zsh',
    'compdef() {}; compadd() { print -l $names }; source <(skillfold completion zsh); words=(skillfold load z); CURRENT=3; _skillfold',
    'z$(touch ran)\nzebra\n',
  ],
  ['fish', 'skillfold completion fish | source; complete -C "skillfold activate zo"', 'zoo\n'],
])('the script works in %s, and runs no name', ([shell, script, expected], { skip }) => {
  const box = sandbox(FILES);
  mkdirSync(box.path('~/bin'));
  symlinkSync(CLI, box.path('~/bin/skillfold'));
  const env = { ...box.env, PATH: box.path('~/bin') + delimiter + box.env.PATH };
  const { error, stdout } = spawnSync(shell, ['-c', script], { cwd: box.root, env, encoding: 'utf8' });
  if (error) skip(`${shell} is not installed.`);
  expect(stdout).toEqual(expected);
  expect(box.has('ran')).toBe(false);
});
