import * as z from 'zod';
import { ConfigText } from '../../text/edit/config-text.js';
import type { Keys } from '../../text/edit/format.js';
import type { Scope } from '../../workspace/scopes.js';
import type { Workspace } from '../../workspace/workspace.js';
import { UserFile } from '../file-change.js';

/** One thing that `connect` keeps in one of a host's settings files. */
export interface Setting {
  readonly path: string;
  /** Such as `MCP server`. */
  readonly what: string;
  /** Whose file it is, where that is not the tier being connected. */
  readonly tier?: Scope['tier'];
  /** Absent where it is not wanted. */
  readonly add?: (config: ConfigText) => void;
  readonly remove: (config: ConfigText) => void;
}

export function readSettings(path: string, workspace: Workspace, tier: Scope['tier']): ConfigText {
  return new ConfigText(path, new UserFile(path, '', workspace, tier).text);
}

const listSchema = z.array(z.unknown()).catch([]);

export function listAt(config: ConfigText, keys: Keys): unknown[] {
  return listSchema.parse(config.get(keys));
}

export function addToList(config: ConfigText, keys: Keys, values: readonly string[]): void {
  for (const value of values) {
    const list = listAt(config, keys);
    if (!list.includes(value)) config.set([...keys, list.length], value);
  }
}

export function removeFromList(config: ConfigText, keys: Keys, values: readonly string[]): void {
  for (const value of values) {
    const at = listAt(config, keys).indexOf(value);
    if (at >= 0) config.remove([...keys, at]);
  }
}
