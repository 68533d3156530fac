import * as z from 'zod';
import type { StampRecorder } from '../cache/stamps.js';
import type { Problem } from '../errors/diagnostics.js';
import { warningAt } from '../errors/diagnostics.js';
import { fileError } from '../errors/skillfold-error.js';
import { readJsonFile } from '../text/data-file.js';
import { unique } from '../util/collections.js';
import type { Scope } from './scopes.js';
import type { ReadSettings, SettingsFile } from './settings-file.js';
import { parseSettings, readSettingsFile } from './settings-file.js';

// `extends:` names a baseline. The lock holds that file's text beside its pin, so every command has it with no request.

/** Its entry among the lock's sources. No source can have this name. */
export const BASELINE = '(extends)';

const lockSchema = z.object({
  sources: z.object({ [BASELINE]: z.object({ from: z.string(), settings: z.string() }) }),
});

export interface PinnedBaseline {
  readonly from: string;
  readonly settings?: string;
}

/** A tier's settings, with its baseline. `pinned` stands in for the lock's. */
export function readSettingsWithBaseline(
  scope: Scope,
  { pinned, recorder }: { pinned?: PinnedBaseline; recorder?: StampRecorder } = {},
): ReadSettings {
  const own = readSettingsFile(scope);
  const { from } = own.settings.extends ?? {};
  if (from === undefined) return own;
  recorder?.observe(scope.lockFile);
  const baseline = pinned ?? lockedBaseline(scope);
  if (baseline?.from !== from || baseline.settings === undefined) {
    const problem: Problem = {
      code: 'lock-outdated',
      message: `does not have the baseline ${from}`,
      hint: 'Run `skillfold sync`.',
    };
    return { ...own, diagnostics: [...own.diagnostics, warningAt(scope.lockFile, problem)] };
  }

  const { policy, sources = {} } = parseBaseline(baseline.settings, from);
  const diagnostics = [...own.diagnostics];
  const merged = Object.entries(sources).map(([name, source]) => {
    const mine = own.settings.sources?.[name];
    if (mine && mine.from !== source.from)
      diagnostics.push(
        warningAt(scope.settingsFile, {
          code: 'baseline-source',
          message: `the baseline has a source named ${name}, so ${mine.from} is not used`,
          hint: 'Give yours another name.',
        }),
      );
    // A project may choose among a source's items, but not bring back one that the baseline excludes.
    const exclude = unique([...(source.exclude ?? []), ...(mine?.exclude ?? [])]);
    return [
      name,
      {
        ...source,
        only: source.only ?? mine?.only,
        exclude,
        prefer: mine?.prefer ?? source.prefer,
        signedBy: source.signedBy ?? mine?.signedBy,
      },
    ];
  });
  return {
    settings: {
      ...own.settings,
      sources: { ...own.settings.sources, ...Object.fromEntries(merged) },
      baseline: { policy, sources: Object.keys(sources) },
    },
    diagnostics,
  };
}

export function parseBaseline(text: string, from: string): Pick<SettingsFile, 'policy' | 'sources'> {
  // A mistyped key must not leave every project with no policy.
  const { settings } = parseSettings(text, from, { isStrict: true });
  const folder = Object.entries(settings.sources ?? {}).find(([, source]) =>
    /^(?:[./\\~]|[a-z]:[/\\])/i.test(source.from),
  )?.[0];
  const problem = settings.extends
    ? 'a baseline cannot extend another'
    : folder && `its source ${folder} is a folder, which no other project has`;
  if (problem) throw fileError('INVALID_CONFIG', problem, { path: from, hint: 'Tell the owner of the baseline.' });
  return settings;
}

function lockedBaseline({ lockFile, guard }: Scope): PinnedBaseline | undefined {
  try {
    return readJsonFile(lockFile, lockSchema, guard).sources[BASELINE];
  } catch {
    // The lock's own reader says what is wrong with it.
    return undefined;
  }
}
