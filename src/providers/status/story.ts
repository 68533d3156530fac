import { basename, join, posix } from 'node:path';
import type { StampRecorder } from '../../cache/stamps.js';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { readText } from '../../fs/read-file.js';
import { markdownLines } from '../../text/markdown.js';
import { pacer } from '../../util/deadline.js';
import { oneLine } from '../../util/wording.js';
import type { Workspace } from '../../workspace/workspace.js';
import { markdownFilesIn } from '../markdown-files.js';

export interface Story {
  readonly id: string;
  readonly epic: string | null;
  /** From the project root. */
  readonly path: string;
}

const STORIES = 'docs/stories';
const IN_PROGRESS = /^\P{L}*In[ _-]?Progress\b/iu;
const NOT_A_STORY = /(?:^|[-_/])(?:index|readme)\.md$/i;

/** Finds the first story that is in progress, skipping files that cannot be read. */
export async function findCurrentStory(workspace: Workspace, recorder: StampRecorder): Promise<Story | null> {
  const pace = pacer();
  for (const path of markdownFilesIn(workspace, STORIES, recorder)) {
    if (NOT_A_STORY.test(path)) continue;
    await pace();
    recorder.observe(join(workspace.root, path));
    try {
      const { text } = readText(join(workspace.root, path), workspace.guard);
      if (!IN_PROGRESS.test(labelled(text, 'Status') ?? '')) continue;
      return { id: labelled(text, 'Story ID') ?? posix.parse(basename(path)).name, epic: labelled(text, 'Epic'), path };
    } catch (error) {
      if (!(error instanceof SkillfoldError)) throw error;
    }
  }
  return null;
}

/** The text after a bold `**Label:**`. Failing that: after a heading, in a table's row, or after a plain `Label:`. */
function labelled(text: string, label: string): string | null {
  const prose = [...markdownLines(text)]
    .map((line) => (line.isCode ? '' : line.text.trim()))
    .filter(Boolean)
    .join('\n');
  const starts = [
    `\\*\\*${label}(?::\\*\\*|\\*\\*:)`,
    `^#{1,6} ${label}(?::|\\n)`,
    `^\\| ?\\*{0,2}${label}\\*{0,2} *\\|`,
    `^${label}:`,
  ];
  const value = starts
    .map((start) => new RegExp(`${start}([^|\\n]*)`, 'im').exec(prose)?.[1])
    .find((found) => found !== undefined);
  return oneLine(value ?? '') || null;
}
