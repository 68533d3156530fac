import { SkillfoldError } from '../../errors/skillfold-error.js';
import { fingerprintOf } from '../../signatures/verify.js';
import type { SourceConfig } from '../../sources/config.js';
import type { Pin } from '../../sources/lock.js';
import type { Policy } from '../../workspace/policy-settings.js';
import type { Backend, BackendOptions, KeyList } from '../backends/backend.js';

export function keyListsFor({ name, signedBy }: SourceConfig, policies: readonly Policy[]): KeyList[] {
  return [
    ...(signedBy ? [{ keys: signedBy, rule: `signedBy of ${name}` }] : []),
    ...policies.flatMap(({ signers, origin }) =>
      signers ? { keys: signers, rule: `policy.signers in ${origin}` } : [],
    ),
  ];
}

/** The first list that does not have this key. */
export function listWithout(signer: string | undefined, lists: readonly KeyList[]): KeyList | undefined {
  return lists.find(({ keys }) => !keys.some((key) => fingerprintOf(key) === signer));
}

/** The pin with its signer, where the source needs one. It throws unless a listed key has signed that version. */
export async function withSigner(
  backend: Backend,
  pin: Pin,
  ref: string | undefined,
  { keyLists, locked }: BackendOptions,
): Promise<Pin> {
  const [first] = keyLists;
  if (!first) return pin;
  if (pin.commit && pin.commit === locked?.commit && !listWithout(locked.signer, keyLists))
    return { ...pin, signer: locked.signer };

  const signatures = await backend.signatures(pin, ref);
  const good = signatures.find(({ signer }) => !listWithout(signer, keyLists));
  const refuse = (problem: string): SkillfoldError =>
    new SkillfoldError('BAD_SIGNATURE', problem, { hint: 'Nothing of it was used. Ask the owner of the source.' });
  const [other] = signatures;
  if (!good)
    throw refuse(
      other
        ? `it is signed by ${other.signer}, which is not in ${listWithout(other.signer, keyLists)?.rule}`
        : `it is not signed with a good SSH signature, which ${first.rule} requires`,
    );
  if (locked?.signedAt && !(Date.parse(good.signedAt ?? '') >= Date.parse(locked.signedAt)))
    throw refuse(`its index is older than the one signed at ${locked.signedAt}, which the lock has`);
  return { ...pin, ...good };
}
