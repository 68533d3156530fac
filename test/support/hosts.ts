import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { parse } from 'jsonc-parser';
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { expect } from 'vitest';
import { isWindows } from './needs.js';
import { CLI, sandbox } from './sandbox.js';

export const where = (box, more = {}) => ({ cwd: box.root, env: box.env, bundled: false, ...more });
export const dataOf = (box, file) =>
  file.endsWith('.toml') ? getStaticTOMLValue(parseTOML(box.read(file))) : parse(box.read(file));

/** A sandbox in which `skillfold` is on PATH, as after a global install. */
export function installed(files = {}) {
  const box = sandbox(files);
  mkdirSync(box.path('~/bin'));
  if (isWindows) box.write({ '~/bin/skillfold.cmd': '@node "%SKILLFOLD_CLI%" %*\r\n' });
  else symlinkSync(CLI, box.path('~/bin/skillfold'));
  box.env.SKILLFOLD_CLI = CLI;
  box.env.PATH = [box.path('~/bin'), dirname(process.execPath), box.env.PATH].join(delimiter);
  return box;
}

/** What a host's hook gives the model for an event. */
export async function hookText(box, host, event) {
  const input = JSON.stringify({ session_id: 's1', cwd: box.root, ...event });
  const { code, stdout, stderr } = await box.start(['hook', host, '--no-bundled'], { input }).done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const answer = JSON.parse(stdout || '{}');
  return (answer.hookSpecificOutput ?? answer).additionalContext ?? '';
}

export const START = { hook_event_name: 'SessionStart', source: 'startup' };
export const prompted = (prompt) => ({ hook_event_name: 'UserPromptSubmit', prompt });
