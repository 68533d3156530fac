import { join } from 'node:path';
import { decodeText } from '../core/decode.js';
import { type Diagnostic, warningAt } from '../core/diagnostics.js';
import { findInvisible } from '../core/invisible.js';
import type { Plan } from './plan.js';
import type { Run } from './run.js';

/** Warns of invisible text in the files that a plan brings in, once for each file. */
export function vetNewContent({ store, layout }: Run, { name, target, copy }: Plan): Diagnostic[] {
  return [...(target?.files ?? [])].flatMap(([path, { sha256 }]) => {
    const bytes = copy.files.get(path)?.sha256 === sha256 ? undefined : store.get(sha256);
    const [first] = findInvisible((bytes && decodeText(bytes)?.text) ?? '');
    const hint = 'Read the file before an agent does, and exclude the item if you distrust it.';
    return first ? [warningAt(join(layout.installed(name), path), { ...first, hint })] : [];
  });
}
