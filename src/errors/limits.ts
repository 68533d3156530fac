import { formatBytes, formatCount } from '../util/wording.js';
import { fileError, type SkillfoldError } from './skillfold-error.js';

const KIB = 1024;
const MIB = 1024 * KIB;

/** Each can be changed under `limits:` in registry.yaml. */
export const DEFAULT_LIMITS = {
  frontmatterBytes: 64 * KIB,
  aliases: 100,
  /** SKILL.md, an agent, a template or a workflow file. */
  itemBytes: 2 * MIB,
  /** Any other single file. */
  fileBytes: 50 * MIB,
  /** One source, unpacked. */
  sourceBytes: 1024 * MIB,
  sourceFiles: 100_000,
  redirects: 5,
  /** How long a server may send nothing. */
  silenceSeconds: 30,
  /** How long all the downloads of one source may take. */
  sourceSeconds: 1800,
  /** How long an activation waits for one provider of project context. */
  contextMs: 3000,
  /** How long a greeting waits for the project's status. */
  greetingMs: 150,
};

export type LimitName = keyof typeof DEFAULT_LIMITS;
export type Limits = Readonly<Record<LimitName, number>>;

export function limitExceeded(path: string, subject: string, name: LimitName, limits: Limits): SkillfoldError {
  const limit = name.endsWith('Bytes') ? formatBytes(limits[name]) : formatCount(limits[name]);
  return fileError('LIMIT_EXCEEDED', `${subject} is past the limit of ${limit} (limits.${name})`, {
    path,
    hint: `If that is intended, raise limits.${name} in registry.yaml.`,
  });
}
