import { basename, join, posix } from 'node:path';
import { pacer } from '../../core/deadline.js';
import { SkillfoldError } from '../../core/errors.js';
import type { Witness } from '../../core/evidence.js';
import { markdownLines } from '../../core/markdown.js';
import { readText } from '../../core/read-file.js';
import { oneLine } from '../../core/wording.js';
import type { Workspace } from '../../project/workspace.js';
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

/** The first story that is in progress. One that cannot be read is passed over. */
export async function findCurrentStory(workspace: Workspace, witness: Witness): Promise<Story | null> {
  const pace = pacer();
  for (const path of markdownFilesIn(workspace, STORIES, witness)) {
    if (NOT_A_STORY.test(path)) continue;
    await pace();
    witness.observe(join(workspace.root, path));
    try {
      const { text } = readText(join(workspace.root, path), workspace.settings.limits);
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
