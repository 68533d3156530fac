import { join, posix } from 'node:path';
import { DEFAULT_LIMITS, limitExceeded } from '../../errors/limits.js';
import { fileError, SkillfoldError } from '../../errors/skillfold-error.js';
import { readIfThere, textOf } from '../../fs/read-file.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Lock, Pin } from '../../sources/lock.js';
import { redactUrls } from '../../util/urls.js';
import { BASELINE, parseBaseline } from '../../workspace/baseline.js';
import { commandForTier } from '../../workspace/scope-commands.js';
import type { Scope } from '../../workspace/scopes.js';
import type { SettingsFile } from '../../workspace/settings-file.js';
import { ArtifactDownloads } from '../backends/artifacts.js';
import { backendFor } from '../backends/table.js';
import { resolveRef } from '../backends/versions.js';
import { withSigner } from './signed.js';
import type { SyncRun } from './sync-run.js';

const FILE = 'registry.yaml';

/** Gives a run the baseline that `extends` names. Unless it `updates`, one that the lock has will do. */
export async function fetchBaseline(run: SyncRun, updates: boolean): Promise<void> {
  const { settings, lock } = run.readFiles();
  if (!settings.extends || (settings.baseline && !updates)) return;
  const config = { ...settings.extends, name: BASELINE };
  try {
    const { pin, bytes } = await readBaseline(run, config, lock);
    if (!bytes)
      throw new SkillfoldError('NOT_FOUND', `it has no ${FILE}`, {
        hint: 'Name a repository or a folder with that file at its top, or the URL of the file.',
      });
    if (bytes.length > DEFAULT_LIMITS.itemBytes) throw limitExceeded(FILE, 'its size', 'itemBytes', DEFAULT_LIMITS);
    const { text } = textOf(bytes, config.from);
    parseBaseline(text, config.from);
    run.useBaseline({ from: config.from, ...pin, settings: text, items: [], files: new Map() });
  } catch (error) {
    if (!(error instanceof SkillfoldError)) throw error;
    throw new SkillfoldError(
      error.code,
      `the baseline ${redactUrls(config.from)} could not be used: ${error.message}`,
      error,
    );
  }
}

/** With no baseline, its policy cannot be kept. */
export function requireBaseline({ extends: base, baseline }: SettingsFile, { lockFile, tier }: Scope): void {
  if (base && !baseline)
    throw fileError('LOCK_MISMATCH', `does not have the baseline ${base.from}`, {
      path: lockFile,
      hint: `Run \`${commandForTier(tier, 'sync')}\`.`,
    });
}

async function readBaseline(
  run: SyncRun,
  config: SourceConfig,
  lock: Lock,
): Promise<{ pin?: Pin; bytes: Buffer | undefined }> {
  const spec = run.specOf(config);
  const isFile = (place: string): boolean => /\.ya?ml$/i.test(place);
  if (config.signedBy && spec.type !== 'git' && spec.type !== 'github')
    throw new SkillfoldError('BAD_SIGNATURE', 'only a baseline in git can be signed', { hint: 'Name its repository.' });
  if (spec.type === 'folder')
    return { bytes: readIfThere(isFile(spec.path) ? spec.path : join(spec.path, FILE), run.scope.guard) };
  return run.forSource(config, lock, async (options) => {
    if (spec.type === 'site' || spec.type === 'file') {
      const url = isFile(new URL(spec.url).pathname) ? spec.url : new URL(FILE, spec.url.replace(/\/?$/, '/')).href;
      return { bytes: await options.downloader.bytes(new ArtifactDownloads(url, options).request(url)) };
    }
    const backend = backendFor(spec).open(spec, options);
    const pin = await withSigner(backend, await resolveRef(backend, spec, config), spec.ref, options);
    const file = (await backend.fetch(pin)).files.get(isFile(spec.path) ? spec.path : posix.join(spec.path, FILE));
    return { pin, bytes: file && run.store.require(file.sha256) };
  });
}
