import { basename, dirname, join, sep } from 'node:path';
import type { Limits } from '../errors/limits.js';
import { Guard } from '../fs/guard.js';
import { ancestorsOf, isFile, isReallyWithin, isWithin, realPathOrUndefined, toPosix } from '../fs/paths.js';
import { readText } from '../fs/read-file.js';
import { once, unique } from '../util/collections.js';
import type { ItemPlace } from './item.js';
import { isMarkdown, isSkillFile, isWorkflowEntry, ruleOf } from './kinds.js';
import { kindOfFile, MANIFESTS } from './layout.js';
import { type Pointer, pointersIn } from './pointers.js';
import { findStepFiles } from './step-files.js';

// What may be read for an item that lies outside the project: the item, if it is a real one, and its own folders.

const MAX_POINTING_FILES = 200;

/** The guard for all of an item's files. It looks at the disk as it is now, since a link may have changed. */
export function guardOf(item: ItemPlace, project: Guard): Guard {
  // The user's own items, and the copies that a sync of theirs has made, which hold no links.
  if (item.tier !== 'project' && (item.source === null || item.installFolder !== null))
    return Guard.trusting(project.limits);
  if (item.isNamed && !project.isInProject(dirname(item.path))) return Guard.trusting(project.limits);
  const reach = once(() => reachOf(item, project));
  return project.alsoReading((realPath) => reach()(realPath));
}

function reachOf(item: ItemPlace, project: Guard): (realPath: string) => boolean {
  const main = realPathOrUndefined(item.path);
  // An item in the project is the project's own text, which opens nothing beyond it.
  if (main === undefined || project.holds(main)) return () => false;
  const around = (folder: string | null): string | undefined => {
    const real = folder === null ? undefined : realPathOrUndefined(folder);
    return real !== undefined && isWithin(real, main) && !project.isEnclosedBy(real) ? real : undefined;
  };
  const bundle = around(item.bundleFolder);
  const isInPlugin = once(() => bundle !== undefined && (item.tier === 'user' || hasManifest(bundle, project)));
  if (!isRealItem(item, main, isInPlugin, project.limits)) return () => false;

  const hasFolder = item.kind === 'workflow' || ruleOf(item.kind).ownsFolder(item.path);
  const own = hasFolder ? around(dirname(item.path)) : undefined;
  const pointers = once(() => (bundle === undefined ? [] : pointersOf(main, bundle, project.limits)));
  const isPointedAt = (path: string): boolean =>
    pointers().some((pointer) => (pointer.isCertain ? isWithin(pointer.path, path) : pointer.path === toPosix(path)));
  return (path) =>
    path === main ||
    (own !== undefined && isWithin(own, path)) ||
    (item.kind === 'workflow' && path === moduleConfigOf(main)) ||
    // A source's root may be any folder that happens to have a skill in it, unless a manifest makes it a plugin.
    (bundle !== undefined && isWithin(bundle, path) && (isInPlugin() || isPointedAt(path)));
}

/** Whether a file would be taken for an item of this kind where it really lies, with no link or manifest of the project's. */
function isRealItem({ kind, path }: ItemPlace, main: string, isInPlugin: () => boolean, limits: Limits): boolean {
  const name = basename(main);
  if (isSkillFile(basename(path))) return isSkillFile(name);
  if (!/\.(?:md|ya?ml)$/i.test(name)) return false;
  const folders = dirname(main).split(sep);
  const start = folders.lastIndexOf(ruleOf(kind).folder);
  if (start >= 0 && kindOfFile(name, folders.slice(start)) === kind) return true;
  if (isInPlugin() || (kind === 'workflow' && (isWorkflowEntry(name) || findStepFiles(main).length > 0))) return true;
  const text = textAt(main, limits);
  if (kind === 'workflow' && /^steps:|<step\b/m.test(text)) return true;
  const frontmatter = /^---\n([\s\S]*?)\n---/.exec(text)?.[1] ?? '';
  return /^name:/m.test(frontmatter) && /^description:/m.test(frontmatter);
}

/** Whether the folder is a plugin or lies in a marketplace. The project's own manifests cannot say so. */
function hasManifest(folder: string, project: Guard): boolean {
  return ancestorsOf(folder)
    .filter((above) => !project.isEnclosedBy(above))
    .some((above) => MANIFESTS.some((manifest) => isFile(join(above, manifest))));
}

/** What the main file points at in its source, and what the Markdown files among those point at in turn. */
function pointersOf(main: string, bundle: string, limits: Limits): Pointer[] {
  const files = new Set([main]);
  const found: Pointer[] = [];
  for (const file of files) {
    const bases = {
      folders: unique([file, main].map((path) => toPosix(dirname(path)))),
      plugin: toPosix(bundle),
      tops: [],
    };
    for (const pointer of pointersIn(textAt(file, limits), bases).filter(({ path }) => isWithin(bundle, path))) {
      found.push(pointer);
      if (
        files.size < MAX_POINTING_FILES &&
        isMarkdown(pointer.path) &&
        isReallyWithin(bundle, pointer.path) &&
        isFile(pointer.path)
      )
        files.add(pointer.path);
    }
  }
  return found;
}

/** BMAD keeps the variables of a module's workflows beside its `workflows` folder. */
export function moduleConfigOf(workflowFile: string): string | undefined {
  const folder = ancestorsOf(workflowFile).find((above) => basename(above) === ruleOf('workflow').folder);
  return folder && join(dirname(folder), 'config.yaml');
}

/** Only ever looked at for a verdict, and never passed on. */
function textAt(path: string, limits: Limits): string {
  try {
    return readText(path, Guard.trusting(limits)).text;
  } catch {
    return '';
  }
}
