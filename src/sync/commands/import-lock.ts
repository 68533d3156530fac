import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { fileError, SkillfoldError } from '../../errors/skillfold-error.js';
import { isFile } from '../../fs/paths.js';
import { type SourceConfig, sourcesIn, specOf } from '../../sources/config.js';
import { planSourceEdit } from '../../sources/edit-config.js';
import { readJsonFile } from '../../text/data-file.js';
import { groupBy, unique } from '../../util/collections.js';
import { SyncRun, type SyncTarget } from '../pipeline/sync-run.js';
import { compareCopies, type OtherCopy } from './other-copies.js';
import { defaultName } from './pasted-source.js';

export interface Import {
  readonly sources: readonly SourceConfig[];
  /** Skills whose source Skillfold cannot use. */
  readonly skipped: readonly string[];
  /** The other tool's copies of the imported skills, which would win over the synced ones. */
  readonly copies: readonly OtherCopy[];
}

const entrySchema = z.object({
  source: z.string(),
  sourceType: z.string(),
  sourceUrl: z.string().optional(),
  ref: z.string().optional(),
  skillPath: z.string().optional(),
});
const lockSchema = z.object({ skills: z.record(z.string(), entrySchema.nullable().catch(null)) });

/** Turns another tool's skills-lock.json into sources in registry.yaml. It pins no commits, so a sync must follow. */
export function importLock(target: SyncTarget, file: string): Promise<Import> {
  const { scope, workspace } = target;
  if (!isFile(file))
    throw fileError('NOT_FOUND', 'does not exist, so there is nothing to import', {
      path: file,
      hint: 'Leave out --import.',
    });
  const { skills } = readJsonFile(file, lockSchema, scope.guard);
  const groups = groupBy(Object.keys(skills).sort(), (name) => addressOf(skills[name], target));
  return SyncRun.with(target, {}, async (run) => {
    const imported = await run.change(() => {
      const existing = sourcesIn(run.readFiles().settings);
      const sources: SourceConfig[] = [];
      for (const [from, names] of groups) {
        if (from === undefined) continue;
        const known = existing.find((source) => source.from === from);
        const name = known?.name ?? defaultName(specOf(from, scope.folder, workspace), [...existing, ...sources]);
        const source = {
          ...known,
          name,
          from,
          only: known && !known.only?.length ? [] : unique([...(known?.only ?? []), ...names]),
          ...preferredPaths(
            known,
            names.map((skill) => skills[skill]?.skillPath),
          ),
        };
        planSourceEdit(scope, source)();
        sources.push(source);
      }
      return { sources, skipped: groups.get(undefined) ?? [] };
    });
    const copies: OtherCopy[] = [];
    for (const source of imported.sources)
      copies.push(...(await compareCopies(run, source, groups.get(source.from) ?? [])));
    return { ...imported, copies };
  });
}

/** The other tool's lock says which copy of each skill it took. */
function preferredPaths(
  known: SourceConfig | undefined,
  files: readonly (string | undefined)[],
): Pick<SourceConfig, 'prefer'> {
  const folders = files.flatMap((file) =>
    file ? file.replaceAll('\\', '/').replace(/(?:^|\/)skill\.md$/i, '') || '.' : [],
  );
  return folders.length > 0 ? { prefer: unique([...(known?.prefer ?? []), ...folders]) } : {};
}

/** Where Vercel's `skills` keeps its lock, for a project or for the user. */
export function otherLockOf({ workspace: { home, variables }, scope }: SyncTarget): string {
  if (scope.tier === 'project') return join(scope.folder, 'skills-lock.json');
  const inState = variables.XDG_STATE_HOME && join(variables.XDG_STATE_HOME, 'skills', '.skill-lock.json');
  return inState && existsSync(inState) ? inState : join(home, '.agents', '.skill-lock.json');
}

function addressOf(
  entry: z.output<typeof entrySchema> | null | undefined,
  { scope, workspace }: SyncTarget,
): string | undefined {
  if (!entry) return undefined;
  const { source, sourceType, sourceUrl = source } = entry;
  const ref = entry.ref ? `#${entry.ref}` : '';
  const gitUrl = `${sourceUrl.replace(/^(?=https?:|file:)/, 'git+')}${ref}`;
  const from = new Map([
    ['github', `github:${source}${ref}`],
    ['git', gitUrl],
    ['gitlab', gitUrl],
    ['local', source.replace(/^(?![./~]|[a-z]:)/i, './')],
    ['well-known', sourceUrl.replace(/^(?!https?:)/, 'https://').replace(/\/\.well-known\/.*/, '')],
  ]).get(sourceType);
  try {
    return from && specOf(from, scope.folder, workspace) && from;
  } catch (error) {
    if (error instanceof SkillfoldError) return undefined;
    throw error;
  }
}
