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
const IN_PROGRESS = /^(?:🔄 ?)?In ?Progress\b/iu;

/** The first story that is in progress. One that cannot be read is passed over. */
export async function findCurrentStory(workspace: Workspace, witness: Witness): Promise<Story | null> {
  const pace = pacer();
  for (const path of markdownFilesIn(workspace, STORIES, witness)) {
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

/** The text after the first `**Label:**`, or after a plain `Label:` that starts a line. */
function labelled(text: string, label: string): string | null {
  const pattern = new RegExp(`(?:\\*\\*${label}(?::\\*\\*|\\*\\*:)|^${label}:)(.*)`, 'i');
  for (const line of markdownLines(text)) {
    const value = line.isCode ? undefined : pattern.exec(line.text)?.[1];
    if (value !== undefined) return oneLine(value) || null;
  }
  return null;
}
