import * as z from 'zod';
import { isRecord, unique } from '../core/collections.js';
import { type Diagnostic, warningAt } from '../core/diagnostics.js';
import type { Field } from '../core/frontmatter/fields.js';
import { readDocument } from '../core/frontmatter/read.js';
import type { Limits } from '../core/limits.js';
import { trimBlankLines } from '../core/markdown.js';
import { text, textList } from '../core/schemas.js';
import { readAiosBlock } from '../registry/aios-block.js';

/** What an agent's file declares. Names are as written. */
export interface Manifest {
  readonly instructions: string;
  readonly required: readonly string[];
  readonly optional: readonly string[];
  readonly templates: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

// YAML reads `- team: security`, with its stray space, as a map.
const spacedName = z
  .record(z.string(), text.nullable())
  .transform((entry) => String(entry.name ?? Object.entries(entry).flat().filter(Boolean).join(':')));
const namesSchema = z.union([
  textList,
  z.array(z.union([textList, spacedName])).transform((entries) => entries.flat().filter(Boolean)),
]);

export function readManifest(path: string, limits: Limits): Manifest {
  const document = readDocument(path, limits);
  const block = readAiosBlock(document, { path, limits });
  const fields = [...document.fields, ...(block?.fields ?? [])];
  const diagnostics = [...document.diagnostics];
  const ignore = ({ key, line }: Field, expected: string): [] => {
    const message = `${key} was ignored: it is not ${expected}`;
    const hint = 'Write "skills: [a, b]", or lists under "required:" and "optional:".';
    diagnostics.push(warningAt(path, { code: 'manifest-shape', message, hint, line }));
    return [];
  };
  const namesIn = (field: Field): string[] =>
    namesSchema.safeParse(field.value).data?.flatMap((name) => name.split(/\s*,\s*/)) ??
    ignore(field, 'a list of names');

  // Generators often leave a key twice, and mean both.
  const lists = fields
    .filter(({ key }) => key === 'skills')
    .flatMap(({ value, line }): Field[] => {
      if (!isRecord(value)) return [{ key: 'skills', value, line }];
      return Object.entries(value).flatMap(([key, names]) => {
        const field = { key: `skills.${key.toLowerCase()}`, value: names, line };
        return /^(?:required|optional)$/i.test(key) ? field : ignore(field, '"required" or "optional"');
      });
    });
  const required = unique(lists.filter(({ key }) => key !== 'skills.optional').flatMap(namesIn));
  const optional = unique(lists.filter(({ key }) => key === 'skills.optional').flatMap(namesIn));
  return {
    instructions: trimBlankLines(document.body),
    required,
    optional: optional.filter((name) => !required.includes(name)),
    templates: unique(fields.filter(({ key }) => key === 'templates').flatMap(namesIn)),
    diagnostics,
  };
}
