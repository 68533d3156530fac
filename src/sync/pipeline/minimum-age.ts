import { SkillfoldError } from '../../errors/skillfold-error.js';
import type { Pin } from '../../sources/lock.js';
import { isSamePin } from '../../sources/lock.js';
import { millisecondsIn } from '../../util/duration.js';
import { shortCommit } from '../../util/wording.js';
import type { Policy } from '../../workspace/policy-settings.js';
import type { Backend } from '../backends/backend.js';
import type { Version } from '../backends/versions.js';
import { pinOfRelease } from '../backends/versions.js';
import type { SyncRun } from './sync-run.js';

const MAX_TRIED_VERSIONS = 10;

export interface NewVersion {
  readonly backend: Backend;
  readonly newest: Pin;
  readonly locked: Pin | undefined;
  /** What a message calls it. */
  readonly name: string;
  /** The lower versions that would do too, highest first. */
  readonly alternatives?: () => Promise<readonly Version[]>;
}

/** The newest version, or else the highest alternative that is old enough or already locked. It throws where there is none. */
export async function oldEnough(
  { policies, warn }: SyncRun,
  { backend, newest, locked, name, alternatives }: NewVersion,
): Promise<Pin> {
  const ageOf = ({ minimumAge = '' }: Policy): number => millisecondsIn(minimumAge) ?? 0;
  const [policy] = policies.filter(ageOf).sort((a, b) => ageOf(b) - ageOf(a));
  const contentOf = ({ commit, artifacts }: Pin): Pin => ({ commit, artifacts });
  const isLocked = (pin: Pin): boolean => locked !== undefined && isSamePin(contentOf(pin), contentOf(locked));
  if (!policy || isLocked(newest)) return newest;
  const isOld = (date: number | undefined): boolean => date !== undefined && Date.now() - date >= ageOf(policy);
  const date = await backend.dateOf(newest);
  if (isOld(date)) return newest;

  const label = newest.version ?? (newest.commit ? shortCommit(newest.commit) : 'its new version');
  const problem = `${label}  ${date === undefined ? 'has no date' : `is from ${new Date(date).toISOString().slice(0, 16)}Z`}, and policy.minimumAge in ${policy.origin} is ${policy.minimumAge}`;
  const hint =
    date === undefined
      ? 'Its server must send Last-Modified.'
      : `It can be taken from ${new Date(date + ageOf(policy)).toISOString().slice(0, 16)}Z.`;
  for (const version of (await alternatives?.())?.slice(0, MAX_TRIED_VERSIONS - 1) ?? []) {
    const pin = await pinOfRelease(version, backend);
    if (!isLocked(pin) && !isOld(await backend.dateOf(pin))) continue;
    warn({
      severity: 'warning',
      code: 'policy',
      message: `${name}: ${problem}, so ${version.name} was ${isLocked(pin) ? 'kept' : 'taken'}`,
      hint,
    });
    return pin;
  }
  throw new SkillfoldError('POLICY', problem, { hint });
}
