import { join } from 'node:path';
import type { StampRecorder } from '../../cache/stamps.js';
import { skippedFile } from '../../errors/diagnostics.js';
import { groupBy, unique } from '../../util/collections.js';
import { pacer } from '../../util/deadline.js';
import type { Workspace } from '../../workspace/workspace.js';
import { markdownFilesIn } from '../markdown-files.js';
import type { DocScan, IndexProblem, ScannedDoc } from './document.js';
import { readDoc } from './read-doc.js';
import { signatureOf } from './rows.js';

interface ScanOptions {
  readonly folders: readonly string[];
  readonly earlier: DocScan | undefined;
  readonly signal: AbortSignal | undefined;
}

/** Reads the files that have changed. When aborted, it returns a partial result for the next scan to continue from. */
export async function scanDocs(
  workspace: Workspace,
  recorder: StampRecorder,
  { folders, earlier, signal }: ScanOptions,
): Promise<DocScan> {
  const known = new Map(earlier?.docs.map((doc) => [doc.path, doc]));
  const knownProblems = groupBy(earlier?.problems ?? [], ({ file }) => file);
  const docs: ScannedDoc[] = [];
  const problems: IndexProblem[] = [];
  const pace = pacer();
  for (const path of unique(folders.flatMap((folder) => markdownFilesIn(workspace, folder, recorder))).sort()) {
    await pace();
    const whole = join(workspace.root, path);
    const { stats, unchanged } = recorder.observe(whole);
    const kept = unchanged ? known.get(path) : undefined;
    if (!kept && signal?.aborted) {
      recorder.markIncomplete();
      continue;
    }
    try {
      const read = kept
        ? { doc: kept, problems: knownProblems.get(path) ?? [] }
        : readDoc(workspace, path, stats?.mtimeMs ?? 0);
      docs.push(withSuperseded(known.get(path), read.doc));
      problems.push(...read.problems);
    } catch (error) {
      const { message, hint = '' } = skippedFile(whole, error);
      problems.push({ severity: 'warning', type: 'file_read_failed', message, hint, file: path });
    }
  }
  return { docs, problems, firstSeen: new Set(docs.flatMap(({ path }) => (known.has(path) ? [] : path))) };
}

function withSuperseded(earlier: ScannedDoc | undefined, doc: ScannedDoc): ScannedDoc {
  if (!earlier || earlier === doc) return doc;
  return { ...doc, superseded: signatureOf(earlier) === signatureOf(doc) ? earlier.superseded : signatureOf(earlier) };
}
