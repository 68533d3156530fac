import { existsSync } from 'node:fs';
import { type Import, importLock, otherLockOf } from '../../sync/commands/import-lock.js';
import type { OtherCopy } from '../../sync/commands/other-copies.js';
import { listSome, plural } from '../../util/wording.js';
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

function describeImport({ sources, skipped, copies }: Import): string[] {
  return [
    ...sources.map(
      ({ name, from, only = [] }) => `+ ${name}: ${from} (${only.length > 0 ? plural(only.length, 'skill') : 'all'})`,
    ),
    ...(skipped.length > 0 ? [`Not imported, as their source is of another type: ${skipped.join(', ')}`] : []),
    'Next: `skillfold sync`.',
    ...describeCopies(copies),
  ];
}

function describeCopies(copies: readonly OtherCopy[]): string[] {
  const same = copies.filter(({ state }) => state === 'same').map(({ path }) => displayPath(path));
  const reasonFor = ({ state, files }: OtherCopy): string =>
    state === 'differs'
      ? `it differs from upstream in ${listSome(files, 3)}, and may have been edited`
      : 'it could not be compared with upstream';
  return [
    ...copies
      .filter(({ state }) => state !== 'same')
      .map((copy) => `Keep ${displayPath(copy.path)}: ${reasonFor(copy)}. It wins over the synced one.`),
    ...(same.length > 0
      ? [`These are the same as upstream, so after the sync you can remove them: ${same.join(', ')}`]
      : []),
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
