import { basename, isAbsolute, relative } from 'node:path';
import { SkillfoldError } from '../../errors/skillfold-error.js';
import { isFolder, toPosix } from '../../fs/paths.js';
import { specOf } from '../../sources/config.js';
import { enterpriseOf, githubOf } from '../../sources/github-hosts.js';
import type { SourceSpec } from '../../sources/spec.js';
import { PUBLIC_GITHUB, spellSource } from '../../sources/spec.js';
import { sourceNameProblem } from '../../workspace/settings-file.js';
import type { Workspace } from '../../workspace/workspace.js';
import { backendFor } from '../backends/table.js';
import type { SyncTarget } from '../pipeline/sync-run.js';

/** Words that say nothing about a source, so that its owner or host makes a better name. */
const GENERIC_NAMES =
  /^(?:www|skills?|agents?|agent-skills|claude-skills|plugins?|templates?|workflows?|index|raw|\.?claude|\d+)?$/i;

/** `owner/repo@skill`, as Vercel's client spells one skill. */
const ONE_SKILL = /^(\w[\w-]*\/[\w.-]+)@([^/#]+)$/;

/** What to write in registry.yaml for a source as it was typed. Several, where a branch's name may hold slashes. */
export function spellingsOf(
  typed: string,
  { workspace, scope }: SyncTarget,
): { spec: SourceSpec; spellings: string[] } {
  const spec = specOf(typed.replace(ONE_SKILL, '$1'), workspace.cwd, workspace);
  if (spec.type === 'folder') return { spec, spellings: [spellFolder(typed.trim(), spec.path, scope)] };
  const isPage = /^(?!github:|git\+)[^#]*\/(?:tree|blob|raw|src)\//.test(typed);
  if (spec.type !== 'github' && (spec.type !== 'git' || !isPage)) return { spec, spellings: [typed.trim()] };

  const segments = spec.path === '' ? [] : spec.path.split('/');
  const spell = (inRef: number): string =>
    spellSource({
      ...spec,
      ...(spec.type === 'github' && { host: hostToWrite(spec.host, workspace) }),
      ref: spec.ref && [spec.ref, ...segments.slice(0, inRef)].join('/'),
      path: segments.slice(inRef).join('/'),
    });
  const spellings = Array.from({ length: isPage ? Math.min(segments.length, 3) + 1 : 1 }, (_, inRef) => spell(inRef));
  // A page stays as it was typed, where that means the same.
  return { spec, spellings: spec.type === 'git' ? spellings.with(0, typed.trim()) : spellings };
}

/** A teammate's environment may differ, so the host is left out only where all agree on it. */
function hostToWrite(written: string | undefined, workspace: Workspace): string | undefined {
  const { host } = githubOf(written, workspace);
  return host === PUBLIC_GITHUB && !enterpriseOf(workspace) ? undefined : host;
}

/** The page of one agent or template means that one, not its whole folder. */
export function itemOfPage(typed: string): string[] {
  const stem =
    ONE_SKILL.exec(typed)?.[2] ?? /\/blob\/.*\/(?:agents|templates)\/(?:.*\/)?([^/]+)\.md(?:$|[?#])/i.exec(typed)?.[1];
  return stem === undefined || /^(?:skill|readme)$/i.test(stem) ? [] : [stem];
}

/** A telling word from the source's address that no other source has. */
export function defaultName(spec: SourceSpec, others: readonly { readonly name: string }[]): string {
  const stem = nameFromAddress(spec);
  const folder =
    spec.type === 'github' || spec.type === 'git' ? nameFromAddress({ type: 'folder', path: spec.path }) : 'source';
  const numbered = Array.from({ length: others.length + 1 }, (_, index) => `${stem.slice(0, 58)}-${index + 2}`);
  const names = [stem, ...(folder === 'source' ? [] : [`${stem}-${folder}`.slice(0, 64)]), ...numbered];
  return names.find((name) => !others.some((other) => other.name.toLowerCase() === name)) ?? stem;
}

function nameFromAddress(spec: SourceSpec): string {
  const name = (spec.type === 'folder' ? [basename(spec.path)] : backendFor(spec).nameWords(spec))
    .map((word) =>
      word
        .toLowerCase()
        .replace(/\.(?:git|md)$/, '')
        .replace(/[^\p{L}\p{N}]+/gu, '-')
        .replace(/^-|-$/g, '')
        .slice(0, 64),
    )
    .filter((word) => !sourceNameProblem(word));
  return name.find((word) => !GENERIC_NAMES.test(word)) ?? name[0] ?? 'source';
}

/** Relative to registry.yaml, so that it holds in every clone. */
function spellFolder(typed: string, path: string, scope: SyncTarget['scope']): string {
  if (!isFolder(path)) {
    throw new SkillfoldError('NOT_FOUND', `${path} is not a folder`, {
      hint: 'For a remote source, give its URL, or owner/repo for GitHub.',
    });
  }
  if (typed.startsWith('~')) return typed;
  const way = relative(scope.folder, path);
  if (scope.tier === 'user' || isAbsolute(way)) return toPosix(path);
  return toPosix(way).replace(/^(?!\.\.(?:\/|$))/, './');
}
