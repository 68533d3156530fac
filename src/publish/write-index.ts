import { dirname, join } from 'node:path';
import semver from 'semver';
import * as z from 'zod';
import { fileError, SkillfoldError } from '../errors/skillfold-error.js';
import { writeAtomically } from '../fs/atomic-write.js';
import type { Guard } from '../fs/guard.js';
import { isFile, namesIn, statOrUndefined } from '../fs/paths.js';
import { readBytes } from '../fs/read-file.js';
import { publishedUrl } from '../sync/backends/site-index.js';
import { readJsonFile } from '../text/data-file.js';
import { sha256 } from '../util/sha256.js';

const earlierSchema = z.looseObject({
  releases: z.record(z.string(), z.string()).default({}),
  signedAt: z.string().optional(),
});

export function checkVersion(written: string): string {
  const version = semver.valid(written);
  if (version) return version;
  throw new SkillfoldError('USAGE', `"${written}" is not a version`, {
    hint: 'Write three numbers, such as 1.2.0 or 2.0.0-beta.1.',
  });
}

/** A release gets an index of its own, which never changes. The main one lists those, and shows the newest content. */
export function writeIndex(
  path: string,
  content: object,
  site: Guard,
  { release, sign }: { release?: string; sign?: (bytes: Buffer) => string },
): void {
  const { releases, signedAt, ...earlier } = readEarlier(path, site);
  const signature = `${path}.sig`;
  if (!sign && isFile(signature))
    throw fileError('BAD_SIGNATURE', 'the site is signed, and its clients would refuse an index that is not', {
      path: signature,
      hint: 'Add --sign KEY, or delete this file.',
    });
  const before = JSON.stringify({ ...earlier, releases });
  const known = Object.keys(releases);
  if (release !== undefined) {
    const bytes = Buffer.from(`${JSON.stringify(content)}\n`);
    const digest = sha256(bytes);
    if ((releases[release] ?? digest) !== digest)
      throw fileError('ALREADY_EXISTS', `release ${release} is published already, with other content`, {
        path,
        hint: 'A release never changes. Give this one a new number.',
      });
    writeIfDifferent(join(dirname(path), publishedUrl(digest, 'release')), bytes, site);
    releases[release] = digest;
  }
  // A backport or a pre-release does not replace the default index.
  const keepsCurrentIndex =
    release !== undefined &&
    'skills' in earlier &&
    known.some(
      (other) =>
        semver.valid(other) && !semver.prerelease(other) && (semver.gt(other, release) || semver.prerelease(release)),
    );
  const shown = keepsCurrentIndex ? earlier : content;
  // A client refuses an index from before the one that it has, so each change is later than the last, whatever the clock says.
  const isSame = signedAt !== undefined && JSON.stringify({ ...shown, releases }) === before;
  const now = new Date(Math.max(Date.now(), (Date.parse(signedAt ?? '') || 0) + 1)).toISOString();
  const json = JSON.stringify({
    ...shown,
    ...(Object.keys(releases).length > 0 && { releases }),
    ...(sign && { signedAt: isSame ? signedAt : now }),
  });
  // Pads by a length that depends on the content. With fixed file times, nginx's ETag changes only with the size.
  const bytes = Buffer.from(`${json}${' '.repeat(Number.parseInt(sha256(json).slice(0, 2), 16))}\n`);
  if (sign) writeIfDifferent(signature, Buffer.from(sign(bytes)), site);
  writeIfDifferent(path, bytes, site);
}

/** An index that cannot be read is replaced, unless that might lose releases. */
function readEarlier(path: string, site: Guard): z.output<typeof earlierSchema> {
  try {
    return readJsonFile(path, earlierSchema, site);
  } catch (error) {
    if (namesIn(join(dirname(path), 'files')).some((name) => name.endsWith('.json')) && isFile(path)) throw error;
    return { releases: {} };
  }
}

export function writeIfDifferent(path: string, bytes: Buffer, guard: Guard): boolean {
  guard.checkWrite(path);
  const earlier = statOrUndefined(path);
  if (earlier?.size === bytes.length && readBytes(path, guard, 'sourceBytes').equals(bytes)) return false;
  // nginx's ETag is the size and the time in whole seconds, so a second version in one second would pass for the first.
  const modifiedAt = earlier && new Date(Math.max(Date.now(), earlier.mtimeMs + 1000));
  writeAtomically(path, bytes, guard, { modifiedAt });
  return true;
}
