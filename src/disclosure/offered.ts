import type { Entry } from '../items/item.js';
import type { Snapshot } from '../registry/snapshot.js';

export function isOffered(entry: Entry, { workspace }: Snapshot): boolean {
  return !entry.hidden || workspace.settings.showHidden === true;
}

export function offeredSkills(snapshot: Snapshot): Entry[] {
  return snapshot.winners('skill').filter((entry) => isOffered(entry, snapshot));
}
