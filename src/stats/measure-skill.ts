import { join } from 'node:path';
import { describeSkills } from '../disclosure/catalog-formats.js';
import type { DisclosureContext } from '../disclosure/context.js';
import { renderSkill } from '../disclosure/load.js';
import { isOffered } from '../disclosure/offered.js';
import { type Diagnostic, skippedFile } from '../errors/diagnostics.js';
import { decodeText } from '../fs/decode.js';
import type { Guard } from '../fs/guard.js';
import { readBytes } from '../fs/read-file.js';
import { listItemFiles } from '../items/files.js';
import type { Item } from '../items/item.js';
import { type Entry, folderOf, toItem } from '../items/item.js';
import { countTokens } from '../text/tokens/count.js';
import { sum } from '../util/collections.js';
import type { FileStats, Levels } from './shapes.js';

export interface MeasuredSkill {
  readonly entry: Entry;
  readonly skill: Item & Levels;
  readonly files: readonly FileStats[];
  readonly diagnostics: readonly Diagnostic[];
}

export function measureSkill(context: DisclosureContext, entry: Entry): MeasuredSkill {
  const { snapshot } = context;
  const l2 = countTokens(renderSkill(context, entry));
  const { files, diagnostics } = measureFiles(entry, snapshot.guardOf(entry));
  const l3 = sum(files.map(({ tokens }) => tokens));
  const l1 = isOffered(entry, snapshot) ? countTokens(describeSkills(snapshot, [entry])) : 0;
  return { entry, skill: { ...toItem(entry), l1, l2, l3 }, files, diagnostics };
}

function measureFiles(skill: Entry, guard: Guard): Pick<MeasuredSkill, 'files' | 'diagnostics'> {
  const files: FileStats[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const file of listItemFiles(skill, guard).files) {
    const path = join(folderOf(skill), file);
    try {
      const decoded = decodeText(readBytes(path, guard, 'fileBytes'));
      if (decoded) files.push({ skill: skill.id, file, tokens: countTokens(decoded.text) });
    } catch (error) {
      diagnostics.push(skippedFile(path, error));
    }
  }
  return { files, diagnostics };
}
