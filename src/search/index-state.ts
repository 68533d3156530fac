import { join } from 'node:path';
import { hashText } from '../cache/memo.js';
import type { Database } from '../fs/sqlite.js';
import type { Snapshot } from '../registry/snapshot.js';
import { buildId } from '../util/build-info.js';

/** One half of all example requests. */
export type Half = 0 | 1;
export const HALVES = [0, 1] as const;

interface IndexState {
  readonly build: string;
  readonly revision: string;
}

/**
 * Each set of roots has its own index, since a word's rarity must be measured among the offered skills only. A hash
 * collision only costs time, because every search updates the index first.
 */
export function indexFileOf({ workspace, roots }: Snapshot, without?: Half): string {
  const key = JSON.stringify([roots, workspace.settings.showHidden === true, without]);
  return join(workspace.cacheFolder, 'search', `${hashText(key).toString(16)}.sqlite`);
}

export function revisionOf({ revision, workspace }: Snapshot): string {
  return JSON.stringify([revision, workspace.settings.showHidden === true]);
}

export function readState(database: Database): IndexState | undefined {
  if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'state'").get()) return undefined;
  return database.prepare<[], IndexState>('SELECT build, revision FROM state').get();
}

export function isCurrent(database: Database, snapshot: Snapshot): boolean {
  const state = readState(database);
  return state?.build === buildId && state.revision === revisionOf(snapshot);
}
