import { join } from 'node:path';
import { hashText } from '../cache/memo.js';
import { stampOf } from '../cache/stamps.js';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { namesIn } from '../fs/paths.js';
import { readBytes, textOf } from '../fs/read-file.js';
import { ownsFolder } from '../items/files.js';
import { type Entry, folderOf } from '../items/item.js';
import { EVALS_FOLDER, isRequestFile } from '../items/layout.js';
import { PLACEHOLDERS } from '../items/starters.js';
import type { Snapshot } from '../registry/snapshot.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { wordsOf } from '../text/words.js';
import { sha256 } from '../util/sha256.js';
import type { Half } from './index-state.js';
import { type ExampleRequest, parseRequests } from './requests.js';

/** A skill as the index reads it, from the disk or from a download. Only what has changed is ever read. */
export interface SkillText extends Pick<Entry, 'id' | 'name' | 'description' | 'source'> {
  /** Changes with any of its files. Null where that cannot be told, so that it is read each time. */
  readonly fingerprint: string | null;
  /** Undefined where it cannot be read. */
  body(): string | undefined;
  /** Less the placeholders that `new` writes. A file that cannot be read is reported and skipped. */
  requests(onProblem?: (diagnostic: Diagnostic) => void): ExampleRequest[];
}

/** How to get at one skill's files. */
export interface SkillFiles {
  readonly requestFiles: readonly string[];
  read(path: string): Buffer;
  /** Undefined for a file that may change unseen. */
  stampOf(path: string): string | undefined;
}

export function skillTextOf(skill: Entry, { requestFiles, read, stampOf }: SkillFiles): SkillText {
  const { id, name, description, source, path } = skill;
  const stamps = [path, ...requestFiles].map(stampOf);
  return {
    ...{ id, name, description, source },
    // It includes the description, as an old snapshot's may be out of date.
    fingerprint: stamps.includes(undefined) ? null : sha256(JSON.stringify([id, path, description, stamps])),
    body() {
      try {
        return locateFrontmatter(textOf(read(path), path).text).body;
      } catch (error) {
        if (error instanceof SkillfoldError) return undefined;
        throw error;
      }
    },
    requests(onProblem) {
      const all = requestFiles.flatMap((file) => {
        try {
          return parseRequests(read(file), file, [name, ...skill.aliases]);
        } catch (error) {
          onProblem?.(skippedFile(file, error));
          return [];
        }
      });
      return [...new Map(all.map((request) => [request.query, request])).values()].filter(
        ({ query }) => !PLACEHOLDERS.request.test(query),
      );
    },
  };
}

export function skillTextOnDisk(snapshot: Snapshot, skill: Entry): SkillText {
  const guard = snapshot.guardOf(skill);
  return skillTextOf(skill, { requestFiles: requestFilesOf(skill), read: (path) => readBytes(path, guard), stampOf });
}

/** A plugin that is named after its skill often keeps them at its own top. */
export function requestFilesOf(skill: Entry): string[] {
  const own = ownsFolder(skill) ? requestFilesIn(folderOf(skill)) : [];
  return own.length === 0 && skill.plugin === skill.name && skill.bundleFolder !== null
    ? requestFilesIn(skill.bundleFolder)
    : own;
}

function requestFilesIn(folder: string): string[] {
  const names = namesIn(folder);
  const inEvals = names.includes(EVALS_FOLDER) ? namesIn(join(folder, EVALS_FOLDER)) : [];
  return [...names.filter(isRequestFile), ...inEvals.filter(isRequestFile).map((name) => join(EVALS_FOLDER, name))].map(
    (file) => join(folder, file),
  );
}

/** Requests are split in two halves by their words, so that each can be tested on an index that holds only the other. */
export function halfOf({ query }: ExampleRequest): Half {
  return ((hashText(wordsOf(query).join(' ')) >>> 16) & 1) as Half;
}
