import { existsSync } from 'node:fs';
import type { Overview } from '../../doctor/overview.js';
import { overview } from '../../doctor/overview.js';
import { sourcesIn } from '../../sources/config.js';
import { type Import, importLock, otherLockOf } from '../../sync/commands/import-lock.js';
import type { OtherCopy } from '../../sync/commands/other-copies.js';
import { formatCount, listSome, paragraphs, plural } from '../../util/wording.js';
import { HOST_NAMES } from '../../workspace/host-table.js';
import { initScope } from '../../workspace/init.js';
import { commandForTier } from '../../workspace/scope-commands.js';
import { openWorkspace, writableScope } from '../../workspace/workspace.js';
import { defineCommand } from '../command.js';
import { open, USER_FLAG } from '../open.js';
import { formatTable } from '../table.js';
import type { Output, Terminal } from '../terminal.js';
import { displayPath } from '../terminal.js';

const MAX_FOLDERS = 5;
const CHOICES = {
  SOURCE: ', with a source such as obra/superpowers',
  HOST: `, with one of ${HOST_NAMES.join(', ')}`,
};

export default defineCommand({
  args: [],
  flags: { import: { help: "Take over the sources of another tool's skills-lock.json" }, ...USER_FLAG },
  about: 'It writes a commented registry.yaml in the project root, unless there is one, and changes nothing else.',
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

    const { placeholder, ...seen } = await overview((await open({ options, terminal })).snapshot, scope);
    const isWaiting = canImport && sourcesIn(scope.settings).length === 0;
    const next = imported || isWaiting ? commandForTier(scope.tier, imported ? 'sync' : 'init --import') : seen.next;
    const created = `${displayPath(result.path)} ${result.created ? 'created' : 'is already there'}.`;
    const advice = isWaiting
      ? `, to take over the sources of ${displayPath(other)}`
      : placeholder
        ? CHOICES[placeholder]
        : '';
    return {
      json: () => ({ ...result, importable: canImport ? other : null, imported, ...seen, next }),
      text: () =>
        imported
          ? [created, ...describeImport(imported, next)].join('\n')
          : paragraphs([created, describeOverview(terminal.out, seen), `Next: \`${next}\`${advice}.`]),
    };
  },
});

function describeOverview(output: Output, { found: { skills, hidden, agents, folders }, hosts }: Overview): string {
  if (skills + agents === 0) return "Found no skills or agents in .skills or in a host's folders.";
  const places = folders.map(({ path, items }) => `${displayPath(path)} (${formatCount(items)})`);
  const cost = (count: number, tokens: number): string => `${plural(count, 'skill')}, ${plural(tokens, 'token')}`;
  const columns = [{ title: 'HOST', style: 'cyan' }, { title: 'ON ITS OWN' }, { title: 'CONNECTED' }, {}] as const;
  const rows = hosts.map((row) => [
    row.host,
    cost(row.skillsBefore, row.tokensBefore),
    cost(row.skillsAfter, row.tokensAfter),
    row.state === 'not found' ? '' : row.state,
  ]);
  return paragraphs([
    `Found ${plural(skills, 'skill')}${hidden > 0 ? ` (${formatCount(hidden)} hidden)` : ''} and ${plural(agents, 'agent')}, in ${listSome(places, MAX_FOLDERS)}.`,
    `What each host's model is told of, and about what that adds to every request${agents > 0 ? ', agents included' : ''}:\n${formatTable(output, columns, rows, '  ')}\nA connection includes the few skills that come with Skillfold.`,
  ]);
}

function describeImport({ sources, skipped, copies }: Import, next: string): string[] {
  return [
    ...sources.map(
      ({ name, from, only = [] }) => `+ ${name}: ${from} (${only.length > 0 ? plural(only.length, 'skill') : 'all'})`,
    ),
    ...(skipped.length > 0 ? [`Not imported, as their source is of another type: ${skipped.join(', ')}`] : []),
    `Next: \`${next}\`.`,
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
