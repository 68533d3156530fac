import { createHash, createPublicKey, type JsonWebKey, verify } from 'node:crypto';

/** A signature is good for one purpose only. git has its own. */
export const SITE_NAMESPACE = 'skillfold';

const ARMOUR = /-----BEGIN SSH SIGNATURE-----([\sA-Za-z\d+/=]+)-----END SSH SIGNATURE-----/;
const MAGIC = 'SSHSIG';
const CURVES: Readonly<Record<string, { crv: string; size: number; hash: string }>> = {
  nistp256: { crv: 'P-256', size: 32, hash: 'sha256' },
  nistp384: { crv: 'P-384', size: 48, hash: 'sha384' },
  nistp521: { crv: 'P-521', size: 66, hash: 'sha512' },
};
const RSA_HASHES: Readonly<Record<string, string>> = { 'rsa-sha2-256': 'sha256', 'rsa-sha2-512': 'sha512' };

/** Reads SSH's wire format, in which each string follows its length. */
class Wire {
  constructor(private bytes: Buffer) {}

  take(length: number): Buffer {
    if (length > this.bytes.length) throw new RangeError('It is cut short.');
    const taken = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(length);
    return taken;
  }

  string(): Buffer {
    return this.take(this.take(4).readUInt32BE());
  }
}

/** As `ssh-keygen -l` prints it. `key` is a type and its base64. */
export function fingerprintOf(key: string): string {
  return `SHA256:${hashOf('sha256', Buffer.from(key.split(' ').at(-1) ?? '', 'base64'))
    .toString('base64')
    .replace(/=+$/, '')}`;
}

/** The fingerprint of the key that made a signature. Undefined unless it is good for this message and namespace. */
export function signerOf(message: Buffer, armoured: string, namespace: string): string | undefined {
  try {
    const blob = new Wire(Buffer.from(ARMOUR.exec(armoured)?.[1] ?? '', 'base64'));
    if (blob.take(MAGIC.length).toString() !== MAGIC || blob.take(4).readUInt32BE() !== 1) return undefined;
    const [key, purpose, reserved, algorithm, signature] = [
      blob.string(),
      blob.string(),
      blob.string(),
      blob.string(),
      blob.string(),
    ];
    if (purpose.toString() !== namespace || !['sha256', 'sha512'].includes(algorithm.toString())) return undefined;
    const signed = Buffer.concat([
      Buffer.from(MAGIC),
      ...[purpose, reserved, algorithm, hashOf(algorithm.toString(), message)].map(withLength),
    ]);
    return isGood(new Wire(key), new Wire(signature), signed) ? fingerprintOf(key.toString('base64')) : undefined;
  } catch {
    return undefined;
  }
}

function isGood(key: Wire, signature: Wire, message: Buffer): boolean {
  const [type, algorithm, value] = [key.string().toString(), signature.string().toString(), signature.string()];
  const check = (hash: string | null, jwk: JsonWebKey, proof: Buffer): boolean => {
    // A hardware key signs its application, its flags and its counter too.
    const data = type.startsWith('sk-')
      ? Buffer.concat([hashOf('sha256', key.string()), signature.take(5), hashOf('sha256', message)])
      : message;
    return verify(hash, data, { key: createPublicKey({ key: jwk, format: 'jwk' }), dsaEncoding: 'ieee-p1363' }, proof);
  };
  const encode = (bytes: Buffer): string => bytes.toString('base64url');
  if (type === 'ssh-rsa') {
    const [e, n, hash] = [key.string(), key.string(), RSA_HASHES[algorithm]];
    return (
      hash !== undefined && check(hash, { kty: 'RSA', e: encode(e), n: encode(n[0] === 0 ? n.subarray(1) : n) }, value)
    );
  }
  if (algorithm !== type) return false;
  if (type.includes('ssh-ed25519') && !type.includes('cert'))
    return check(null, { kty: 'OKP', crv: 'Ed25519', x: encode(key.string()) }, value);

  const curve = CURVES[key.string().toString()];
  if (!curve || !/^(?:sk-)?ecdsa-sha2-/.test(type)) return false;
  const { crv, size, hash } = curve;
  const [point, numbers] = [key.string(), new Wire(value)];
  const padded = (): Buffer => Buffer.concat([Buffer.alloc(size), numbers.string()]).subarray(-size);
  return check(
    hash,
    { kty: 'EC', crv, x: encode(point.subarray(1, 1 + size)), y: encode(point.subarray(1 + size)) },
    Buffer.concat([padded(), padded()]),
  );
}

/** A commit has its signature in a header, and a tag at its end. */
export function signerOfGitObject(object: Buffer): string | undefined {
  const text = object.toString('latin1');
  const head = text.slice(0, text.indexOf('\n\n') + 1);
  const inHeader = /^gpgsig(?:-sha256)? .*\n(?: .*\n)*/m.exec(head);
  const start = inHeader?.index ?? text.lastIndexOf('\n-----BEGIN SSH SIGNATURE-----') + 1;
  const end = inHeader ? start + inHeader[0].length : text.length;
  return signerOf(Buffer.concat([object.subarray(0, start), object.subarray(end)]), text.slice(start, end), 'git');
}

function hashOf(algorithm: string, bytes: Buffer): Buffer {
  return createHash(algorithm).update(bytes).digest();
}

function withLength(bytes: Buffer): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return Buffer.concat([length, bytes]);
}
