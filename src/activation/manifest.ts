import * as z from 'zod';
import { fileError } from '../errors/skillfold-error.js';
import type { Guard } from '../fs/guard.js';
import { readAiosBlock } from '../items/aios-block.js';
import { type DeclaredNames, readDeclaredNames } from '../items/declared-names.js';
import { type ContextRequests, readContextRequests } from '../providers/requests.js';
import { readDocument } from '../text/frontmatter/read.js';
import { trimBlankLines } from '../text/markdown.js';

/** What an agent's file declares. Names are as written. */
export interface Manifest extends DeclaredNames {
  readonly instructions: string;
  readonly context?: ContextRequests;
  /** The names in a plain `skills:` list, which is the only form that Claude Code reads. */
  readonly plainlyListed: readonly string[];
  /** The tools that it may use. Absent where it may use all. */
  readonly tools?: readonly string[];
}

/** A list, a line with commas, or OpenCode's map of switches. */
const toolsSchema = z
  .union([
    z.array(z.string()),
    z.string().transform((line) => line.match(/(?:[^\s,(]|\([^()]*\))+/g) ?? undefined),
    z.record(z.string(), z.boolean()).transform((switches) => {
      const switchedOn = Object.keys(switches).filter((name) => switches[name]);
      return switchedOn.length > 0 ? switchedOn : undefined;
    }),
  ])
  .optional()
  .catch(undefined);

export function readManifest(path: string, guard: Guard): Manifest {
  const document = readDocument(path, guard);
  if (!document.hasFrontmatter && document.body.trim() === '') {
    throw fileError('INVALID_FILE', 'is empty', { path, hint: 'Give it instructions, and skills in its frontmatter.' });
  }
  const block = readAiosBlock(document, { path, limits: guard.limits });
  const fields = [...document.fields, ...(block?.fields ?? [])];
  const { diagnostics, ...names } = readDeclaredNames(path, fields);
  const context = readContextRequests(path, fields);
  return {
    context,
    instructions: trimBlankLines(document.body),
    ...names,
    tools: toolsSchema.parse(document.data.tools),
    plainlyListed: z.array(z.string()).safeParse(document.data.skills).data ?? [],
    diagnostics: [...document.diagnostics, ...diagnostics, ...(context?.mistakes ?? [])],
  };
}
