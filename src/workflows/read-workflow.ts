import { basename, dirname, join } from 'node:path';
import { readBody } from '../disclosure/file-text.js';
import { namesIn } from '../fs/paths.js';
import { isSkillFile, isWorkflowEntry } from '../items/kinds.js';
import { sha256 } from '../util/sha256.js';
import { paragraphs } from '../util/wording.js';
import type { Workspace } from '../workspace/workspace.js';
import { allSteps, type Definition, type Workflow, type WorkflowFile } from './definition.js';
import { readMarkdownWorkflow } from './formats/markdown.js';
import { readYamlWorkflow } from './formats/yaml.js';

const DIGEST_LENGTH = 12;

export function readWorkflow(
  { id, name, aliases, path, plugin, bundleFolder }: WorkflowFile,
  workspace: Workspace,
): Workflow {
  const definition = readDefinition(path, workspace);
  const steps = allSteps(definition).map((step) => [step.id, step.body, step.values, step.skills.required]);
  const digest = `sha256-${sha256(JSON.stringify([definition.instructions, steps])).slice(0, DIGEST_LENGTH)}`;
  return { id, name, aliases, path, plugin, bundleFolder, ...definition, digest };
}

/** An entry file may do little but point to the real one beside it, which then follows its text. */
function readDefinition(path: string, workspace: Workspace): Definition {
  const { limits } = workspace.settings;
  if (/\.ya?ml$/i.test(path)) return readYamlWorkflow(path, workspace);
  const body = isSkillFile(basename(path)) ? readBody(path, limits) : '';
  const inner = namesIn(dirname(path)).find((name) => isWorkflowEntry(name) && body.includes(name));
  if (inner === undefined) return readMarkdownWorkflow(path, limits);
  const definition = readDefinition(join(dirname(path), inner), workspace);
  return { ...definition, instructions: paragraphs([body, definition.instructions]) };
}
