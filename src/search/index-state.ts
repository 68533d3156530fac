import { join } from 'node:path';
import { hashText } from '../cache/memo.js';
import type { Database } from '../fs/sqlite.js';
import type { Snapshot } from '../registry/snapshot.js';
import { buildId } from '../util/build-info.js';

interface IndexState {
  readonly build: string;
  readonly revision: string;
}

/**
 * One index for each set of roots, since a word's rarity must be judged among the skills on offer and no others.
 * Two sets that share a file by chance only cost each other time: each brings it up to date before it asks.
 */
export function indexFileOf({ workspace, roots }: Snapshot): string {
  const key = JSON.stringify([roots, workspace.settings.showHidden === true]);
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
