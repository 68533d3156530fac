import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { CLI, REPOSITORY } from './sandbox.js';

export const textOf = (page) => readFileSync(join(REPOSITORY, page), 'utf8');

export const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);

/** Runs commands as a reader would type them, and rejects when one fails. */
function typeInto(box, script) {
  box.write({ '~/bin/skillfold': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"` });
  chmodSync(box.path('~/bin/skillfold'), 0o755);
  const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Test'],
    [`GIT_${role}_EMAIL`, 'test@example.com'],
  ]);
  const env = { ...box.env, ...Object.fromEntries(identity), PATH: box.path('~/bin') + delimiter + box.env.PATH };
  return promisify(execFile)('bash', ['-ec', script], { cwd: box.root, env });
}

/** Runs a page's commands in their order, and writes each block that follows a file's name to that file. */
export async function follow(box, text) {
  let output = '';
  for (const [, file, language, code] of text.matchAll(/(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```/gms)) {
    if (file) box.write({ [file]: code });
    if (language !== 'sh') continue;
    // The lines that call npm are what .ci/run and scripts/check-package.mjs do.
    const { stdout, stderr } = await typeInto(box, code.replace(/^npm .*/gm, ''));
    output += stdout + stderr;
  }
  return output;
}
