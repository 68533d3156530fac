import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import { filterThrough } from '../fs/programs.js';
import { oneLine } from '../util/wording.js';
import { SITE_NAMESPACE, signerOf } from './verify.js';

/** `keyFile` is a private key, or the public half of one that an agent holds. */
export function sign(message: Buffer, keyFile: string, options: Parameters<typeof filterThrough>[3]): string {
  const result = filterThrough('ssh-keygen', ['-Y', 'sign', '-n', SITE_NAMESPACE, '-f', keyFile], message, options);
  if (!result)
    throw new SkillfoldError('NOT_FOUND', 'ssh-keygen is not installed', {
      hint: 'Signing needs OpenSSH 8.1 or later on PATH.',
    });
  if (result.isOk && signerOf(message, result.output, SITE_NAMESPACE)) return result.output;
  throw fileError(
    'BAD_SIGNATURE',
    `could not sign with it: ${oneLine(result.errors.replace(/^Signing data.*|@{3,}/gm, '')) || 'its type is not supported'}`,
    { path: keyFile, hint: 'Name an SSH key, such as one from `ssh-keygen -t ed25519`.' },
  );
}
