import { join } from 'node:path';
import { catalog } from '../disclosure/catalog.js';
import { shellHints } from '../disclosure/command-hints.js';
import { fileError } from '../errors/skillfold-error.js';
import { openSnapshot } from '../registry/open-snapshot.js';
import type { RootOptions } from '../registry/roots.js';
import { requireInstalled } from '../registry/snapshot.js';
import { markdownLines } from '../text/markdown.js';
import { paragraphs } from '../util/wording.js';
import { reopenWorkspace, type Workspace } from '../workspace/workspace.js';
import { type HostChange, replanOnApply, UserFile } from './file-change.js';
import { findLauncher } from './launcher.js';
import { usersOwnTest } from './users-items.js';

/** A stored format: a refresh reads the block's flags back from what follows this. */
const BLOCK_HEADER = '<!-- Written by `skillfold connect agents-md';

const START = '<!-- skillfold:start -->';
const END = '<!-- skillfold:end -->';

export function openAgentsMd(workspace: Workspace): UserFile {
  return new UserFile(join(workspace.root, 'AGENTS.md'), 'catalog', workspace, 'project');
}

export function hasBlock(file: UserFile): boolean {
  return splitAtBlock(file) !== undefined;
}

/** Brings a block that is there up to date. One that was made with --dir is left, since those folders are not kept. */
export async function planBlockRefresh(workspace: Workspace): Promise<HostChange[]> {
  const file = openAgentsMd(workspace);
  const flags = hasBlock(file) ? file.text.split(BLOCK_HEADER)[1]?.split('`')[0] : undefined;
  return flags === undefined || flags.includes('--dir')
    ? []
    : planBlock(workspace, { bundled: !flags.includes('--no-bundled') });
}

export async function planBlock(workspace: Workspace, options: RootOptions): Promise<HostChange[]> {
  const block = await renderBlock(workspace, options);
  return replanOnApply(() => {
    const file = openAgentsMd(workspace);
    const around = splitAtBlock(file);
    const gap = file.text === '' ? '' : file.text.endsWith('\n') ? '\n' : '\n\n';
    const text = around ? around.before + block + around.after : `${file.text}${gap}${block}\n`;
    return file.planAddition(text, withoutBlock(file));
  });
}

export function planBlockRemoval(workspace: Workspace): HostChange[] {
  return replanOnApply(() => {
    const file = openAgentsMd(workspace);
    return file.planRemoval(withoutBlock(file));
  });
}

/** The file is committed, so it names no skill of the user tier and no absolute path. */
async function renderBlock(current: Workspace, options: RootOptions): Promise<string> {
  const workspace = await reopenWorkspace(current, { cwd: current.root, user: false });
  const hints = shellHints({ program: findLauncher(workspace, 'shared').words });
  const isUsers = await usersOwnTest(workspace);
  const snapshot = requireInstalled(await openSnapshot(workspace, options)).without(isUsers);
  const { text } = await catalog({ snapshot, hints });
  const content = paragraphs([
    text || '## Skills\nThere are none yet.',
    `A loaded skill names its files. Read one only when needed, with ${hints.read('NAME')}.`,
  ]);
  // No description may open or close a comment, and so none can pass for a marker.
  const safe = content.replaceAll('<!--', '&lt;!--').replaceAll('-->', '--&gt;');
  return [
    START,
    `${BLOCK_HEADER}${options.dirs?.length ? ' --dir' : ''}${options.bundled === false ? ' --no-bundled' : ''}\`. Edits in this block are replaced. -->`,
    safe,
    END,
  ].join('\n');
}

function withoutBlock(file: UserFile): string {
  const around = splitAtBlock(file);
  return around ? around.before.replace(/(?<=\n)\n$/, '') + around.after.replace(/^\n/, '') : file.text;
}

/** Markers count only on lines of their own. One in a code sample counts only if no other does. */
function splitAtBlock({ text, path }: UserFile): { before: string; after: string } | undefined {
  const marked = [...markdownLines(text)].filter((line) => [START, END].includes(line.text.trim()));
  const isInOpenFence = [...markdownLines(`${text}\n`)].at(-1)?.isCode === true;
  const [start, end, extra] = isInOpenFence ? marked.slice(-2) : marked.filter(({ isCode }) => !isCode);
  if (!start) return undefined;
  if (start.text.trim() !== START || end?.text.trim() !== END || extra) {
    throw fileError('INVALID_FILE', "Skillfold's markers are not one pair", {
      path,
      line: (extra ?? start).number,
      hint: `It was left as it is. Keep one ${START} and, below it, one ${END}; or remove both.`,
    });
  }
  const lines = text.split('\n');
  return {
    before: [...lines.slice(0, start.number - 1), ''].join('\n'),
    after: ['', ...lines.slice(end.number)].join('\n'),
  };
}
