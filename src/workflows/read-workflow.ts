import { createHash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { readBody } from '../disclosure/file-text.js';
import { namesIn } from '../fs/paths.js';
import { isSkillFile, isWorkflowEntry } from '../items/kinds.js';
import { paragraphs } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';
import {
  allSteps,
  type Definition,
  readerOf,
  type Workflow,
  type WorkflowFile,
  type WorkflowReader,
} from './definition.js';
import { readMarkdownWorkflow } from './formats/markdown.js';
import { readYamlWorkflow } from './formats/yaml.js';

const DIGEST_LENGTH = 12;

export function readWorkflow(file: WorkflowFile, workspace: Workspace): Workflow {
  const definition = readDefinition(file.path, readerOf(file, workspace));
  return { ...file, ...definition, digest: digestOf(definition) };
}

/** The digest of `[instructions, steps]` as JSON, taken a step at a time. */
function digestOf(definition: Definition): string {
  const hash = createHash('sha256').update(`[${JSON.stringify(definition.instructions)},[`);
  for (const [index, { id, body, values, skills, controls }] of allSteps(definition).entries()) {
    // Stored runs hold digests that were taken without controls, and a step file's are among its values.
    const more = Object.keys(controls).some((key) => !(key in values)) ? [controls] : [];
    hash.update(index > 0 ? ',' : '').update(JSON.stringify([id, body, values, skills.required, ...more]));
  }
  return `sha256-${hash.update(']]').digest('hex').slice(0, DIGEST_LENGTH)}`;
}

/** An entry file may do little but point to the real one beside it, which then follows its text. */
function readDefinition(path: string, reader: WorkflowReader): Definition {
  const { guard } = reader;
  if (/\.ya?ml$/i.test(path)) return readYamlWorkflow(path, reader);
  const body = isSkillFile(basename(path)) ? readBody(path, guard) : '';
  const inner = namesIn(dirname(path)).find((name) => isWorkflowEntry(name) && body.includes(name));
  if (inner === undefined) return readMarkdownWorkflow(path, guard);
  const definition = readDefinition(join(dirname(path), inner), reader);
  return { ...definition, instructions: paragraphs([body, definition.instructions]) };
}
