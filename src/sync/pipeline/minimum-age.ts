import { SkillfoldError } from '../../errors/skillfold-error.js';
import type { Pin } from '../../sources/lock.js';
import { isSamePin } from '../../sources/lock.js';
import { millisecondsIn } from '../../util/duration.js';
import type { Policy } from '../../workspace/policy-settings.js';
import type { Backend, BackendOptions } from '../backends/backend.js';
import type { RemoteSpec } from '../backends/table.js';
import { pinOfRelease, versionsInRange } from '../backends/versions.js';
import type { SyncRun } from './sync-run.js';

const MAX_TRIED_VERSIONS = 10;

interface Asked extends Pick<BackendOptions, 'config' | 'locked'> {
  readonly spec: RemoteSpec;
  readonly to?: string;
}

/** This version, or within a range the highest new one that is old enough. It throws where there is none. */
export async function oldEnough(
  { policies, warn }: SyncRun,
  backend: Backend,
  newest: Pin,
  { spec, config, locked, to }: Asked,
): Promise<Pin> {
  const ageOf = ({ minimumAge = '' }: Policy): number => millisecondsIn(minimumAge) ?? 0;
  const [policy] = policies.filter(ageOf).sort((a, b) => ageOf(b) - ageOf(a));
  const contentOf = ({ commit, artifacts }: Pin): Pin => ({ commit, artifacts });
  const isLocked = (pin: Pin): boolean => locked !== undefined && isSamePin(contentOf(pin), contentOf(locked));
  if (!policy || isLocked(newest)) return newest;
  const isOld = (date: number | undefined): boolean => date !== undefined && Date.now() - date >= ageOf(policy);
  const date = await backend.dateOf(newest);
  if (isOld(date)) return newest;

  const name = newest.version ?? newest.commit?.slice(0, 12) ?? 'its new version';
  const problem = `${name} ${date === undefined ? 'has no date' : `is from ${new Date(date).toISOString().slice(0, 16)}Z`}, and policy.minimumAge in ${policy.origin} is ${policy.minimumAge}`;
  const hint =
    date === undefined
      ? 'Its server must send Last-Modified.'
      : `It can be taken from ${new Date(date + ageOf(policy)).toISOString().slice(0, 16)}Z.`;
  for (const version of to === undefined
    ? (await versionsInRange(backend, spec, config)).slice(1, MAX_TRIED_VERSIONS)
    : []) {
    const pin = await pinOfRelease(version, backend);
    if (isLocked(pin)) break;
    if (!isOld(await backend.dateOf(pin))) continue;
    warn({
      severity: 'warning',
      code: 'policy',
      message: `${config.name}: ${problem}, so ${version.name} was taken`,
      hint,
    });
    return pin;
  }
  throw new SkillfoldError('POLICY', problem, { hint });
}
