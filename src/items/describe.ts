import { basename, dirname, extname } from 'node:path';
import * as z from 'zod';
import type { DiagnosticCode } from '../errors/diagnostic-codes.js';
import { type Diagnostic, type Problem, warningAt } from '../errors/diagnostics.js';
import type { Limits } from '../errors/limits.js';
import { fileError } from '../errors/skillfold-error.js';
import { readText } from '../fs/read-file.js';
import { locateFrontmatter } from '../text/frontmatter/locate.js';
import { type Document, parseDocument, parseLeniently, readDocument, readMetadata } from '../text/frontmatter/read.js';
import { firstParagraph } from '../text/markdown.js';
import { flag, line } from '../text/schemas.js';
import { readAiosBlock } from './aios-block.js';
import { describesTemplate, isSpecName, type Kind, usableName } from './item.js';

/** What an item's own file says about it. */
export interface Description {
  readonly name: string;
  readonly alias: string | null;
  readonly description: string;
  readonly hidden: boolean;
}

export interface Described {
  /** Undefined for a file that turns out not to be an item, such as a README among agents. */
  readonly item?: Description;
  readonly diagnostics: readonly Diagnostic[];
}

const metadataSchema = z.object({
  name: line,
  description: line,
  'disable-model-invocation': flag.default(false).catch(false),
});
const aiosSchema = z.object({ agent: z.object({ id: line, title: line, whenToUse: line }) });

const DESCRIBERS: Readonly<Record<Kind, (path: string, limits: Limits) => Described>> = {
  skill: describeSkill,
  agent: describeAgent,
  template: describeTemplate,
  workflow: describeWorkflow,
};

export function describeItem(kind: Kind, path: string, limits: Limits): Described {
  return DESCRIBERS[kind](path, limits);
}

function describeSkill(path: string, limits: Limits): Described {
  const document = readMetadata(path, limits);
  const { name: written, description, 'disable-model-invocation': hidden } = metadataSchema.parse(document.data);
  const body = description === '' ? readDocument(path, limits).body : '';
  if (description === '' && body.trim() === '') {
    throw fileError('INVALID_FILE', 'is empty', {
      path,
      hint: 'Give it a description and instructions, or remove it.',
    });
  }

  const folderName = usableName(basename(dirname(path)));
  const declared = written.normalize('NFKC');
  const name = isSpecName(declared) ? declared : folderName;
  const repairs: Problem[] = [];
  const repair = (key: string, code: DiagnosticCode, message: string, hint: string): void => {
    repairs.push({ code, message, hint, line: document.fields.findLast((field) => field.key === key)?.line ?? 1 });
  };
  if (written === '') {
    repair('name', 'name-missing', "has no name, so its folder's is used", `Add "name: ${name}" to the frontmatter.`);
  } else if (name !== declared) {
    const hint = 'Use up to 64 lower-case letters, digits and single hyphens.';
    repair('name', 'name-invalid', `"${written}" is not a valid name, so its folder's is used`, hint);
  }
  if (description === '') {
    const hint = 'Add a description that says what the skill does and when to use it.';
    repair('description', 'description-missing', 'has no description, so its first paragraph is used', hint);
  }
  if (basename(path) !== 'SKILL.md') {
    repair(
      '',
      'skill-file-case',
      `is named ${basename(path)}`,
      'Rename it to SKILL.md, which is all that most hosts find.',
    );
  }
  return {
    item: { name, alias: aliasOf(name, folderName), description: description || firstParagraph(body), hidden },
    diagnostics: [...document.diagnostics, ...repairs.map((found) => warningAt(path, found))],
  };
}

function describeAgent(path: string, limits: Limits): Described {
  const document = readDocument(path, limits);
  const block = readAiosBlock(document, { path, limits });
  if (!document.hasFrontmatter && !block) return { diagnostics: [] };
  const metadata = metadataSchema.parse(document.data);
  const aios = aiosSchema.safeParse(block?.data).data?.agent;
  const declared = metadata.name || aios?.id || '';
  const description = metadata.description || aios?.whenToUse || aios?.title || firstParagraph(document.body);
  const name = stemOf(path);
  return {
    item: { name, alias: isSpecName(declared) ? aliasOf(name, declared) : null, description, hidden: false },
    diagnostics: [...document.diagnostics, ...(block?.diagnostics ?? [])],
  };
}

function describeTemplate(path: string, limits: Limits): Described {
  const { text } = readText(path, limits);
  const { block, body } = locateFrontmatter(text, { firstLineOnly: true });
  const own = describesTemplate(block) ? parseDocument(text, { path, limits }, { firstLineOnly: true }) : undefined;
  const description = metadataSchema.parse(own?.data ?? {}).description || firstParagraph(body);
  return { item: { name: stemOf(path), alias: null, description, hidden: false }, diagnostics: own?.diagnostics ?? [] };
}

function describeWorkflow(path: string, limits: Limits): Described {
  const document: Pick<Document, 'data' | 'diagnostics'> & { body?: string } =
    extname(path).toLowerCase() === '.md'
      ? readDocument(path, limits, { firstLineOnly: true })
      : parseLeniently(readText(path, limits).text.split('\n'), 1, { path, limits });
  const metadata = metadataSchema.parse(document.data);
  const stem = stemOf(path);
  const placeName =
    stem.toLowerCase() === 'workflow' ? usableName(basename(dirname(path))) : stem.replace(/^workflow-/, '');
  const name = isSpecName(metadata.name) ? metadata.name : placeName;
  const description = metadata.description || firstParagraph(document.body ?? '');
  return {
    item: { name, alias: aliasOf(name, placeName), description, hidden: false },
    diagnostics: document.diagnostics,
  };
}

function stemOf(path: string): string {
  return usableName(basename(path, extname(path)));
}

function aliasOf(name: string, other: string): string | null {
  return other === name ? null : other;
}
