import { basename, dirname, join, relative, resolve } from 'node:path';
import { SkillfoldError } from '../errors/skillfold-error.js';
import { isFile, isFolder, namesIn, realPathOrUndefined, toPosix } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { describeItem } from '../items/describe.js';
import type { Entry } from '../items/item.js';
import { bareEntry } from '../items/item.js';
import { isSkillFile, isWorkflowEntry } from '../items/kinds.js';
import type { Snapshot } from '../registry/snapshot.js';
import { ejectedFrom } from '../sources/ejections.js';
import { firstMatches } from '../util/collections.js';
import { rememberNamed, wasNamed } from '../workspace/named-paths.js';
import type { WorkflowFile } from './definition.js';

/** What holds a slash or ends like a workflow file is a path; anything else is a name. */
export function isWorkflowPath(nameOrPath: string): boolean {
  return /\.(?:md|ya?ml)$|[/\\]|^\.\.?$/i.test(nameOrPath);
}

/** `isTyped` says that the user gave it just now, and not a file of the project. */
export function findWorkflow(snapshot: Snapshot, nameOrPath: string, isTyped = false): WorkflowFile {
  if (!isWorkflowPath(nameOrPath)) {
    // Looking into every skill takes time, and only serves the suggestions.
    const quick = snapshot.withStepSkills(nameOrPath);
    const isKnown = quick.names('workflow').lookUp(nameOrPath).outcome !== 'missing';
    return ejectedOrSelf(snapshot, (isKnown ? quick : snapshot.viewFor('workflow')).resolve('workflow', nameOrPath));
  }
  const path = entryAt(resolve(snapshot.workspace.cwd, nameOrPath));
  const kind = isSkillFile(basename(path)) ? 'skill' : 'workflow';
  const { limits } = snapshot.workspace.settings;
  const folderName = basename(dirname(path));
  if (isTyped) rememberNamed(path, snapshot.workspace);
  const isNamed = isTyped || wasNamed(path, snapshot.workspace);
  const listed = snapshot.names(kind).entries.find((entry) => entry.path === path);
  const bytes = readBytes(
    path,
    snapshot.guardOf(listed ?? { ...bareEntry({ kind, name: folderName, path }), isNamed }),
  );
  const name = describeItem(kind, { path, limits, folderName, bytes }).item?.name ?? folderName;
  const known = snapshot
    .names(kind)
    .named(name)
    .find((entry) => realPathOrUndefined(entry.path) === realPathOrUndefined(path));
  return known ?? { ...bareEntry({ kind, name, path }), isNamed };
}

/** An ejected workflow takes over the runs that were begun from its source's. */
function ejectedOrSelf(snapshot: Snapshot, workflow: Entry): Entry {
  const isCopy = (other: Entry): boolean => ejectedFrom(other, snapshot.workspace) === workflow.id;
  return (workflow.source !== null && snapshot.names('workflow').named(workflow.name).find(isCopy)) || workflow;
}

/** A name that leads to this very workflow, where it has one. */
function addressOf(snapshot: Snapshot, { name, path }: WorkflowFile): string | undefined {
  const names = snapshot.withStepSkills(name).names('workflow');
  const entry = names.named(name).find((candidate) => candidate.path === path);
  const lookup = entry && names.lookUp(names.addressOf(entry));
  return lookup?.outcome === 'found' && lookup.entry === entry ? names.addressOf(entry) : undefined;
}

/** How a run's state names its workflow: by address, or where it has none, with its path from the project root. */
export function referenceTo(
  snapshot: Snapshot,
  workflow: WorkflowFile,
): { workflow: string; path: string | undefined } {
  const address = addressOf(snapshot, workflow);
  return {
    workflow: address ?? workflow.id,
    path: address ? undefined : toPosix(relative(snapshot.workspace.root, workflow.path)),
  };
}

function entryAt(place: string): string {
  if (isFile(place)) return place;
  const candidates = firstMatches(namesIn(place), [
    (name) => /^workflow\.md$/i.test(name),
    (name) => /^workflow\.ya?ml$/i.test(name),
    isWorkflowEntry,
    isSkillFile,
  ]).map((name) => join(place, name));
  if (candidates[0] !== undefined && candidates.length === 1) return candidates[0];
  throw candidates.length > 0
    ? new SkillfoldError('AMBIGUOUS', `${place} holds ${candidates.length} workflows`, {
        hint: `Name one: ${candidates.map((path) => basename(path)).join(', ')}.`,
        candidates,
      })
    : new SkillfoldError('NOT_FOUND', `there is no workflow ${isFolder(place) ? 'in' : 'at'} ${place}`, {
        hint: 'Name a workflow.md, a workflow.yaml, a SKILL.md, or the folder that holds it.',
      });
}
