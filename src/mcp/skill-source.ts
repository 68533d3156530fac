import { isUtf8 } from 'node:buffer';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import {
  SKILL_LIMITS,
  type Skill,
  type SkillReadResult,
  type SkillSource,
  skillEntry,
} from '@modelcontextprotocol/server/ext/skills';
import { offeredSkills } from '../disclosure/offered.js';
import { messageOf } from '../errors/skillfold-error.js';
import { decodePath } from '../fs/paths.js';
import { copyItem, flatNames, type ItemFile } from '../items/flat-copy.js';
import type { Entry } from '../items/item.js';
import { isMarkdown } from '../items/kinds.js';
import type { Snapshot } from '../registry/snapshot.js';
import { groupBy } from '../util/collections.js';

const SCHEME = 'skill://';
const PAGE_SIZE = 100;

/** The offered skills as the MCP skills extension serves them, at `skill://PLUGIN/NAME/FILE`. */
export class RegistrySkillSource implements SkillSource {
  private byPath: Map<string, Entry> | undefined;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly warn: (message: string) => void,
  ) {}

  async list({ cursor }: { cursor?: string }): Promise<{ skills: Skill[]; nextCursor?: string }> {
    if (!/^\d{1,9}$/.test(cursor ?? '0'))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'That is no cursor of this server.');
    const start = Number(cursor ?? 0);
    const end = start + PAGE_SIZE;
    const described = await Promise.all([...this.skills.keys()].slice(start, end).map((path) => this.describe(path)));
    const skills = described.filter((skill) => skill !== undefined);
    return end < this.skills.size ? { skills, nextCursor: String(end) } : { skills };
  }

  async get(uri: string): Promise<Skill | undefined> {
    const found = this.locate(uri);
    return found?.file === 'SKILL.md' ? this.describe(found.path) : undefined;
  }

  async read(uri: string): Promise<SkillReadResult | undefined> {
    const found = this.locate(uri);
    const bytes = found && this.filesOf(found.path).find(({ path }) => path === found.file)?.bytes;
    return (
      bytes &&
      (isUtf8(bytes) && !bytes.includes(0)
        ? { text: bytes.toString(), mimeType: isMarkdown(found.file) ? 'text/markdown' : 'text/plain' }
        : { bytes })
    );
  }

  /** Built on first use, since most hosts never call the skills extension. */
  private get skills(): ReadonlyMap<string, Entry> {
    if (this.byPath) return this.byPath;
    const paths = [...groupBy(offeredSkills(this.snapshot), ({ plugin }) => plugin)].flatMap(([plugin, entries]) =>
      [...flatNames(entries)].map(([entry, name]): [string, Entry] => [
        plugin === null ? name : `${plugin}/${name}`,
        entry,
      ]),
    );
    this.byPath = new Map(paths);
    return this.byPath;
  }

  private locate(uri: string): { path: string; file: string } | undefined {
    if (!uri.startsWith(SCHEME)) return undefined;
    const segments = uri.slice(SCHEME.length).split('/').map(decodePath);
    const splits = [2, 1].map((depth) => ({
      path: segments.slice(0, depth).join('/'),
      file: segments.slice(depth).join('/'),
    }));
    return splits.find(({ path }) => this.skills.has(path));
  }

  private filesOf(path: string): readonly ItemFile[] {
    const skill = this.skills.get(path);
    return skill ? copyItem(skill, path.slice(path.lastIndexOf('/') + 1), this.snapshot.workspace.guard).files : [];
  }

  /** A skill that breaks the extension's rules is omitted here, but can still be loaded through the tools. */
  private async describe(path: string): Promise<Skill | undefined> {
    try {
      const files = this.filesOf(path);
      if (files.length > SKILL_LIMITS.files) throw new Error(`it has more than ${SKILL_LIMITS.files} files`);
      return await skillEntry(path, Object.fromEntries(files.map((file) => [file.path, file.bytes])));
    } catch (error) {
      this.warn(`${SCHEME}${path} is not served: ${messageOf(error)}`);
      return undefined;
    }
  }
}
