import { basename, dirname, join, resolve } from 'node:path';
import { SkillfoldError } from '../core/errors.js';
import { isFile, isFolder, namesIn, realPathOrUndefined } from '../core/paths.js';
import { sha256 } from '../core/sha256.js';
import { paragraphs } from '../core/wording.js';
import { readBody } from '../disclosure/load.js';
import type { Workspace } from '../project/workspace.js';
import { describeItem } from '../registry/describe.js';
import type { Snapshot } from '../registry/snapshot.js';
import { isWorkflowEntry } from '../registry/step-files.js';
import { isSkillFile } from '../registry/walk.js';
import { allSteps, type Definition, type Workflow, type WorkflowFile } from './definition.js';
import { readMarkdownWorkflow } from './formats/markdown.js';
import { readYamlWorkflow } from './formats/yaml.js';

const DIGEST_LENGTH = 12;

export function readWorkflow(
  { id, name, alias, path, plugin, bundleFolder }: WorkflowFile,
  workspace: Workspace,
): Workflow {
  const definition = readDefinition(path, workspace);
  const steps = allSteps(definition).map((step) => [step.id, step.body, step.values, step.skills.required]);
  const digest = `sha256-${sha256(JSON.stringify([definition.instructions, steps])).slice(0, DIGEST_LENGTH)}`;
  return { id, name, alias, path, plugin, bundleFolder, ...definition, digest };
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

/** What holds a slash or ends like a workflow file is a path; anything else is a name. */
function isWorkflowPath(nameOrPath: string): boolean {
  return /\.(?:md|ya?ml)$|[/\\]|^\.\.?$/i.test(nameOrPath);
}

export function findWorkflow(snapshot: Snapshot, nameOrPath: string): WorkflowFile {
  if (!isWorkflowPath(nameOrPath)) {
    // Looking into every skill takes time, and only serves the suggestions.
    const quick = snapshot.withStepSkills(nameOrPath);
    const isKnown = quick.names('workflow').lookUp(nameOrPath).outcome !== 'missing';
    return (isKnown ? quick : snapshot.viewFor('workflow')).resolve('workflow', nameOrPath);
  }
  const path = entryAt(resolve(snapshot.workspace.cwd, nameOrPath));
  const kind = isSkillFile(basename(path)) ? 'skill' : 'workflow';
  const name = describeItem(kind, path, snapshot.workspace.settings.limits).item?.name ?? basename(dirname(path));
  const known = snapshot
    .names(kind)
    .named(name)
    .find((entry) => realPathOrUndefined(entry.path) === realPathOrUndefined(path));
  return known ?? { id: name, name, alias: null, path, plugin: null, bundleFolder: null };
}

/** A name that leads to this very workflow, where it has one. */
export function addressOf(snapshot: Snapshot, { name, path }: WorkflowFile): string | undefined {
  const names = snapshot.withStepSkills(name).names('workflow');
  const entry = names.named(name).find((candidate) => candidate.path === path);
  const lookup = entry && names.lookUp(names.addressOf(entry));
  return lookup?.outcome === 'found' && lookup.entry === entry ? names.addressOf(entry) : undefined;
}

function entryAt(place: string): string {
  if (isFile(place)) return place;
  const names = namesIn(place);
  const candidates = [/^workflow\.md$/i, /^workflow\.ya?ml$/i, { test: isWorkflowEntry }, { test: isSkillFile }]
    .map((pattern) => names.filter((name) => pattern.test(name)).map((name) => join(place, name)))
    .find((found) => found.length > 0);
  if (candidates?.[0] !== undefined && candidates.length === 1) return candidates[0];
  throw candidates
    ? new SkillfoldError('AMBIGUOUS', `${place} holds ${candidates.length} workflows`, {
        hint: `Name one: ${candidates.map((path) => basename(path)).join(', ')}.`,
        candidates,
      })
    : new SkillfoldError('NOT_FOUND', `there is no workflow ${isFolder(place) ? 'in' : 'at'} ${place}`, {
        hint: 'Name a workflow.md, a workflow.yaml, a SKILL.md, or the folder that holds it.',
      });
}
