import * as z from 'zod';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import type { Field } from '../text/frontmatter/fields.js';
import { splitList, text, textList } from '../text/schemas.js';
import { isRecord, unique } from '../util/collections.js';

/** The names that an agent or a workflow step declares, as written. */
export interface DeclaredNames {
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

export function readDeclaredNames(path: string, fields: readonly Field[]): DeclaredNames {
  const diagnostics: Diagnostic[] = [];
  const ignore = ({ key, line }: Field, expected: string): [] => {
    const message = `${key} was ignored: it is not ${expected}`;
    const hint = 'Write "skills: [a, b]", or lists under "required:" and "optional:".';
    diagnostics.push(warningAt(path, { code: 'manifest-shape', message, hint, line }));
    return [];
  };
  const namesIn = (field: Field): string[] =>
    namesSchema.safeParse(field.value).data?.flatMap(splitList) ?? ignore(field, 'a list of names');

  // Generators often leave a key twice, and mean both.
  const lists = fields
    .filter(({ key }) => key === 'skills' || key === 'skill')
    .concat(lostTheirIndent(fields))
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
    required,
    optional: optional.filter((name) => !required.includes(name)),
    templates: unique(fields.filter(({ key }) => key === 'templates').flatMap(namesIn)),
    diagnostics,
  };
}

/** `required:` and `optional:` at the top level, beside an empty `skills:`, belong under it. */
function lostTheirIndent(fields: readonly Field[]): Field[] {
  if (!fields.some(({ key, value }) => key === 'skills' && value === null)) return [];
  return fields
    .filter(({ key }) => key === 'required' || key === 'optional')
    .map(({ key, value, line }) => ({ key: 'skills', value: { [key]: value }, line }));
}
