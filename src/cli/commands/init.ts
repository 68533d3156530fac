import { existsSync } from 'node:fs';
import { type Import, importLock, otherLockOf } from '../../sync/commands/import-lock.js';
import { plural } from '../../util/wording.js';
import { initScope } from '../../workspace/init.js';
import { openWorkspace, writableScope } from '../../workspace/workspace.js';
import { defineCommand } from '../command.js';
import { USER_FLAG } from '../open.js';
import type { Terminal } from '../terminal.js';
import { displayPath } from '../warnings.js';

export default defineCommand({
  args: [],
  flags: { import: { help: "Take over the sources of another tool's skills-lock.json" }, ...USER_FLAG },
  about: 'It goes in the project root. An existing one is left as it is.',
  examples: ['init', 'init --import', 'init --user'],
  async run({ flags, options, terminal }) {
    const workspace = await openWorkspace(options);
    const scope = writableScope(workspace, flags.user);
    const result = initScope(scope);
    const other = otherLockOf({ workspace, scope });
    const canImport = existsSync(other);
    const wantsImport =
      flags.import ||
      (canImport && result.created && (await confirm(terminal, `Import the sources of ${displayPath(other)}?`)));
    const imported = wantsImport ? await importLock({ workspace, scope }, other) : undefined;

    const offer = `Found ${displayPath(other)}; \`skillfold init --import\` takes over its sources.`;
    const next = canImport ? offer : 'Next: `skillfold add SOURCE`, or `skillfold new skill NAME`.';
    return {
      json: () => ({ ...result, importable: canImport ? other : null, imported }),
      text: () =>
        [
          `${displayPath(result.path)} ${result.created ? 'created' : 'is already there'}.`,
          ...(imported ? describeImport(imported) : [next]),
        ].join('\n'),
    };
  },
});

function describeImport({ sources, skipped }: Import): string[] {
  return [
    ...sources.map(
      ({ name, from, only = [] }) => `+ ${name}: ${from} (${only.length > 0 ? plural(only.length, 'skill') : 'all'})`,
    ),
    ...(skipped.length > 0 ? [`Not imported, as their source is of another type: ${skipped.join(', ')}`] : []),
    "Next: `skillfold sync`. Then remove the other tool's copies, which would win over the synced ones.",
  ];
}

/** No, where nobody is there to ask. */
async function confirm(terminal: Terminal, question: string): Promise<boolean> {
  if (terminal.isJson || !terminal.err.isTerminal || !process.stdin.isTTY) return false;
  const prompt = (await import('node:readline/promises')).createInterface({
    input: process.stdin,
    output: process.stderr,
  });
  try {
    return !/^\s*n/i.test(await prompt.question(`${question} [Y/n] `));
  } finally {
    prompt.close();
  }
}
