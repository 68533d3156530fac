import * as z from 'zod';
import { groupBy, unique } from '../core/collections.js';
import { readJsonFile } from '../core/data-file.js';
import { SkillfoldError } from '../core/errors.js';
import { withMutex } from '../core/mutex.js';
import { planSourceEdit } from '../project/settings-edit.js';
import { type SourceConfig, sourcesIn, specOf } from '../project/sources.js';
import { defaultName } from './pasted-source.js';
import { type Place, Run } from './run.js';

export interface Import {
  readonly sources: readonly SourceConfig[];
  /** Skills whose source Skillfold cannot use. */
  readonly skipped: readonly string[];
}

const entrySchema = z.object({
  source: z.string(),
  sourceType: z.string(),
  sourceUrl: z.string().optional(),
  ref: z.string().optional(),
});
const lockSchema = z.object({ skills: z.record(z.string(), entrySchema.nullable().catch(null)) });

/** Turns another tool's skills-lock.json into sources in registry.yaml. It pins no commits, so a sync must follow. */
export function importLock(place: Place, file: string): Promise<Import> {
  const { scope, workspace } = place;
  const { skills } = readJsonFile(file, lockSchema, workspace.settings.limits);
  const groups = groupBy(Object.keys(skills).sort(), (name) => addressOf(skills[name], place));
  return Run.with(place, {}, (run) =>
    withMutex(scope.lockFile, () => {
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
        };
        planSourceEdit(scope.settingsFile, source)();
        sources.push(source);
      }
      return { sources, skipped: groups.get(undefined) ?? [] };
    }),
  );
}

function addressOf(
  entry: z.output<typeof entrySchema> | null | undefined,
  { scope, workspace }: Place,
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
