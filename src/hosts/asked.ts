import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { openAgent } from '../activation/agent.js';
import { writeIfPossible } from '../fs/atomic-write.js';
import { Guard } from '../fs/guard.js';
import { realPathOrUndefined } from '../fs/paths.js';
import type { Entry } from '../items/item.js';
import { NameResolver } from '../registry/resolve-names.js';
import type { Snapshot } from '../registry/snapshot.js';
import { readJsonFile } from '../text/data-file.js';
import { sha256 } from '../util/sha256.js';
import type { HostView } from './view.js';

const askedSchema = z.record(z.string(), z.string());

/**
 * The skills that the user or a manifest has asked for, with the user's arguments. Hooks write it and the server reads it.
 * A server is not told its session, so there is one for each project and host. A new session empties it, and each
 * prompt makes it that session's again.
 */
export class AskedSkills {
  private readonly file: string;

  constructor({ name, snapshot }: HostView) {
    const { cacheFolder, root } = snapshot.workspace;
    this.file = join(cacheFolder, 'sessions', `${sha256(realPathOrUndefined(root) ?? root)}.${name}.asked.json`);
  }

  has(id: string): boolean {
    return this.argumentsOf(id) !== undefined;
  }

  argumentsOf(id: string): string | undefined {
    return this.read().get(id);
  }

  /** Without arguments, any earlier ones stay. */
  add(ids: readonly string[], args?: string): void {
    if (ids.length === 0) return;
    const asked = this.read();
    for (const id of ids) asked.set(id, args ?? asked.get(id) ?? '');
    writeIfPossible(this.file, JSON.stringify(Object.fromEntries(asked)));
  }

  /** The hidden skills that an agent declares. */
  async addManifest(snapshot: Snapshot, agent: Entry): Promise<void> {
    const { required, optional } = new NameResolver(snapshot, agent.plugin).skills(
      (await openAgent(snapshot, agent)).manifest,
    );
    this.add([...required, ...optional].filter(({ hidden }) => hidden).map(({ id }) => id));
  }

  /** Leaves only these, with no arguments. */
  reset(ids: readonly string[] = []): void {
    const asked = new Map(ids.map((id) => [id, '']));
    if (!isDeepStrictEqual(this.read(), asked)) writeIfPossible(this.file, JSON.stringify(Object.fromEntries(asked)));
  }

  private read(): Map<string, string> {
    try {
      return new Map(Object.entries(readJsonFile(this.file, askedSchema, Guard.trusting())));
    } catch {
      return new Map();
    }
  }
}
