import * as z from 'zod';
import { fileError } from '../core/errors.js';
import { readDocument } from '../core/frontmatter/read.js';
import type { Limits } from '../core/limits.js';
import { trimBlankLines } from '../core/markdown.js';
import { readAiosBlock } from '../registry/aios-block.js';
import { type DeclaredNames, readDeclaredNames } from '../registry/skill-lists.js';
import { type DeclaredContext, readDeclaredContext } from './context-requests.js';

/** What an agent's file declares. Names are as written. */
export interface Manifest extends DeclaredNames {
  readonly instructions: string;
  readonly context?: DeclaredContext;
  /** The names in a plain `skills:` list, which is the only form that Claude Code reads. */
  readonly plainlyListed: readonly string[];
}

export function readManifest(path: string, limits: Limits): Manifest {
  const document = readDocument(path, limits);
  if (!document.hasFrontmatter && document.body.trim() === '') {
    throw fileError('INVALID_FILE', 'is empty', { path, hint: 'Give it instructions, and skills in its frontmatter.' });
  }
  const block = readAiosBlock(document, { path, limits });
  const fields = [...document.fields, ...(block?.fields ?? [])];
  const { diagnostics, ...names } = readDeclaredNames(path, fields);
  const context = readDeclaredContext(path, fields);
  return {
    context,
    instructions: trimBlankLines(document.body),
    ...names,
    plainlyListed: z.array(z.string()).safeParse(document.data.skills).data ?? [],
    diagnostics: [...document.diagnostics, ...diagnostics, ...(context?.mistakes ?? [])],
  };
}
