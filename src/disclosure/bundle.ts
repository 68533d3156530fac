import { isUtf8 } from 'node:buffer';
import type { Diagnostic } from '../errors/diagnostics.js';
import { textOf } from '../fs/read-file.js';
import type { ItemFile } from '../items/flat-copy.js';
import { copyItem, flatNames } from '../items/flat-copy.js';
import { frontmatterOptionsOf } from '../items/item.js';
import type { DisclosureContext } from './context.js';
import { readBody } from './file-text.js';
import { fromOneVersion } from './retry-on-sync.js';

/** A skill with its files, in memory. */
export interface SkillBundle {
  readonly id: string;
  /** Valid by the Agent Skills rule. */
  readonly name: string;
  readonly description: string;
  /** The whole SKILL.md, with frontmatter that a strict reader accepts. */
  readonly content: string;
  /** Its instructions alone. */
  readonly body: string;
  /** All but SKILL.md, sorted by path. */
  readonly files: readonly BundledFile[];
  /** Names the files that were left out, such as secrets. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface BundledFile {
  /** Within the skill's folder, with `/`. */
  readonly path: string;
  /** Text where the file is UTF-8, else its bytes. */
  readonly content: string | Uint8Array;
  readonly executable: boolean;
}

export function bundle(context: DisclosureContext, address: string): Promise<SkillBundle> {
  return fromOneVersion(context, ({ snapshot }) => {
    const skill = snapshot.resolve('skill', address);
    const name = flatNames([skill]).get(skill) ?? skill.name;
    const { files, diagnostics } = copyItem(skill, name, snapshot.workspace.guard);
    const isMain = ({ path }: ItemFile): boolean => path === 'SKILL.md';
    const content = files
      .filter(isMain)
      .map(({ bytes }) => textOf(bytes, skill.path).text)
      .join('');
    return {
      id: skill.id,
      name,
      description: skill.description || name,
      content,
      body: readBody(skill.path, snapshot.guardOf(skill), frontmatterOptionsOf(skill)),
      files: files
        .filter((file) => !isMain(file))
        .map(({ path, bytes, executable }) => ({
          path,
          content: isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : bytes,
          executable,
        })),
      diagnostics,
    };
  });
}
