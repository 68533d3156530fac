import * as z from 'zod';
import { flag, text, textList } from '../text/schemas.js';
import { millisecondsIn } from '../util/duration.js';
import { FACT_KINDS } from './fact-kinds.js';

const PUBLIC_KEY =
  /(?:^|\s)((?:sk-)?(?:ssh-(?:ed25519|rsa)|ecdsa-sha2-nistp\d+)(?:@openssh\.com)?) +([A-Za-z\d+/]+=*)(?:\s|$)/;

/** A key's comment may hold commas, so one text is one key. */
export const publicKeys = z.preprocess(
  (written) => (typeof written === 'string' ? [written] : written),
  z
    .array(
      z
        .string()
        .regex(PUBLIC_KEY, 'expected an SSH public key, as in a .pub file')
        .transform((line) => PUBLIC_KEY.exec(line)?.slice(1).join(' ') ?? ''),
    )
    .min(1, 'expected at least one key'),
);

/** A mistyped rule must not pass for no rule, so an unknown key is an error here. */
export const policySchema = z
  .strictObject({
    sources: textList.describe(
      'Allow only the sources that match one of these addresses, in which * stands for any text.',
    ),
    licenses: textList.describe('Allow only items with one of these licences.'),
    deny: textList
      .pipe(z.array(z.enum(FACT_KINDS, { error: `expected one of ${FACT_KINDS.join(', ')}` })))
      .describe('Refuse items that have a fact of these kinds.'),
    revoked: textList
      .pipe(
        z.array(
          z
            .string()
            .regex(/^(?:sha256:)?(?:[\da-f]{40}|[\da-f]{64})$/i, 'expected a whole SHA-256 or commit id, in quotes'),
        ),
      )
      .describe('Refuse files and commits with these digests.'),
    minimumAge: text
      .refine((written) => millisecondsIn(written) !== undefined, 'expected a time, such as 7d or 12h')
      .describe('Take a new version only once it is this old.'),
    signers: publicKeys.describe('Every remote source must be signed by one of these SSH keys.'),
    review: flag.describe('An update that gains a fact waits for `sync --accept`.'),
  })
  .partial();

export type PolicyRules = z.output<typeof policySchema>;

/** One file's rules. All of a project's policies must hold, so none can loosen another. */
export interface Policy extends PolicyRules {
  /** Where it is written, for messages. */
  readonly origin: string;
  /** What the relative paths in it start from. */
  readonly folder: string;
}
