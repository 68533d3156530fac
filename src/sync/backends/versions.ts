import semver from 'semver';
import { hasCode, SkillfoldError } from '../../errors/skillfold-error.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Pin } from '../../sources/lock.js';
import { isRange } from '../../sources/spec.js';
import { compareText, groupBy, once, unique } from '../../util/collections.js';
import { listSome } from '../../util/wording.js';
import type { Backend, Release } from './backend.js';
import type { RemoteSpec } from './table.js';

/** A release whose name holds a version. */
export interface Version extends Release {
  readonly number: string;
}

/** `v1.2.3`, or with a plugin before it: `kit--v1.2.3`, `kit-v1.2.3`, `kit@1.2.3` or `kit/v1.2.3`. */
const TAG = /^(?:(.{1,200}?)(?:--|[-@/_]))??v?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/;

/** The pin that a source asks for now, or the one that `to` names. */
export async function resolveRef(backend: Backend, spec: RemoteSpec, config: SourceConfig, to?: string): Promise<Pin> {
  const ref = to ?? refOf(spec);
  if (ref === undefined) return backend.latest();
  if (isRange(ref)) return highestIn(ref, backend, spec, config);
  try {
    const pin = await backend.latest(ref);
    if (to === undefined || pin.version) return pin;
    const same = (await versionsOf(backend, spec, config)).filter(({ commit }) => commit === pin.commit);
    return { ...pin, version: (same.find(({ name }) => name === ref) ?? same[0])?.name };
  } catch (error) {
    // `1.x` and `1.2.0` are taken as ranges only where nothing has that very name.
    if (!hasCode(error, 'NOT_FOUND') || !semver.validRange(splitRange(ref).range)) throw error;
    return highestIn(ref, backend, spec, config).catch(() => Promise.reject(error));
  }
}

export function refOf(spec: RemoteSpec): string | undefined {
  return spec.type === 'file' ? undefined : spec.ref;
}

/** The source's versions, highest first. In a repository with tags for each plugin, those of its own plugin. */
export async function versionsOf(backend: Backend, spec: RemoteSpec, config: SourceConfig): Promise<Version[]> {
  const tags = (await backend.releases()).flatMap((release) => {
    const tag = parseTag(release.name);
    return tag ? { ...release, ...tag } : [];
  });
  const byPlugin = groupBy(tags, ({ plugin }) => plugin);
  const ref = refOf(spec) ?? '';
  const written = tags.find(({ name }) => name === ref)?.plugin ?? splitRange(ref).plugin;
  const chosen = unique((config.only ?? []).map((pattern) => pattern.split(':')[0] ?? ''));
  const folder = 'path' in spec ? spec.path.split('/').reverse() : [];
  const guesses = [
    ...folder.filter(Boolean),
    ...(chosen.length === 1 ? chosen : []),
    '',
    config.name,
    ...(byPlugin.size === 1 ? byPlugin.keys() : []),
  ];
  const plugin = written ?? guesses.find((guess) => byPlugin.has(guess)) ?? '';
  return (byPlugin.get(plugin) ?? []).toSorted(
    (a, b) => semver.rcompare(a.number, b.number) || compareText(b.name, a.name),
  );
}

/** A pre-release counts only where there is nothing else. */
export function newestOf(versions: readonly Version[]): Version | undefined {
  return versions.find(({ number }) => !semver.prerelease(number)) ?? versions[0];
}

/** Whether a ref names one version for good, and so would take a source back from any other. */
export function isFixed(ref: string): boolean {
  return parseTag(ref) !== undefined || /^[0-9a-f]{7,64}$/.test(ref);
}

/** Whether a tag lies outside a range. What is no version does not. */
export function isOutside(tag: string, ref: string): boolean {
  const [number, range] = [parseTag(tag)?.number, semver.validRange(splitRange(ref).range)];
  return number !== undefined && range !== null && !semver.satisfies(number, range);
}

/** The versions in a source's range, highest first. None where it has no range. */
export async function versionsInRange(backend: Backend, spec: RemoteSpec, config: SourceConfig): Promise<Version[]> {
  const ref = refOf(spec) ?? '';
  return isRange(ref) ? (await versionsOf(backend, spec, config)).filter(({ name }) => !isOutside(name, ref)) : [];
}

export async function pinOfRelease({ name, commit }: Release, backend: Backend): Promise<Pin> {
  return { ...(commit ? { commit } : await backend.latest(name)), version: name };
}

async function highestIn(ref: string, backend: Backend, spec: RemoteSpec, config: SourceConfig): Promise<Pin> {
  const { range } = splitRange(ref);
  if (!semver.validRange(range))
    throw new SkillfoldError('INVALID_SOURCE', `"${range}" is not a range of versions`, {
      hint: 'Write one such as ^1.2.0, ~1.2.0 or >=1.2.0 <3.',
    });
  const releases = once(() => backend.releases());
  const versions = await versionsOf({ ...backend, releases }, spec, config);
  const best = versions.find(({ number }) => semver.satisfies(number, range));
  if (best) return pinOfRelease(best, backend);
  const others = (versions.length > 0 ? versions : await releases()).map(({ name }) => name);
  const forPlugin =
    versions.length === 0 && spec.type !== 'site' ? ` For the tags of one plugin, write #PLUGIN@${range}.` : '';
  throw new SkillfoldError('NOT_FOUND', `no version matches ${ref}`, {
    hint:
      others.length > 0
        ? `It has ${listSome(others, 8)}.${forPlugin}`
        : 'It has no tags or releases. Leave out the range.',
  });
}

function parseTag(name: string): { plugin: string; number: string } | undefined {
  const [, plugin = '', written = ''] = TAG.exec(name) ?? [];
  const number = semver.valid(written);
  return number ? { plugin, number } : undefined;
}

function splitRange(ref: string): { plugin?: string; range: string } {
  const at = ref.lastIndexOf('@');
  return at > 0 ? { plugin: ref.slice(0, at), range: ref.slice(at + 1) } : { range: ref };
}
