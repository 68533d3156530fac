import * as z from 'zod';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import { DEFAULT_LIMITS, type LimitName } from '../errors/limits.js';
import { didYouMean, nearNames } from '../errors/near-names.js';
import { fileError, hasCode, SkillfoldError } from '../errors/skillfold-error.js';
import { pathProblem } from '../fs/portable-path.js';
import { readText } from '../fs/read-file.js';
import { lineOfKey, validate } from '../text/data-file.js';
import { flag, text, textList } from '../text/schemas.js';
import { keysUnder, parseYaml } from '../text/yaml.js';
import { isRecord } from '../util/collections.js';
import type { PolicyRules } from './policy-settings.js';
import { policySchema, publicKeys } from './policy-settings.js';
import type { Scope } from './scopes.js';
import { TRACKS } from './track.js';

const SETTINGS_VERSION = 2;
const BYTES_IN: Readonly<Record<string, number>> = { '': 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 };

const count = text
  .transform((written) => written.replace(/(?<=\d)[,_ ](?=\d{3})/g, ''))
  .pipe(z.string().regex(/^\d+$/, 'expected a whole number'))
  .transform(Number)
  .pipe(z.int().min(0));

const size = text
  .transform((written, context) => {
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([kmg]?)i?b?$/i.exec(written) ?? [];
    if (amount === undefined) context.addIssue({ code: 'custom', message: 'expected a size, such as 65536 or 4 MiB' });
    return Math.round(Number(amount) * (BYTES_IN[unit.toLowerCase()] ?? 1));
  })
  .meta({
    anyOf: [
      { type: 'integer', minimum: 0 },
      { type: 'string', examples: ['4 MiB'] },
    ],
  });

const limitsSchema = z.object(
  Object.fromEntries(
    Object.keys(DEFAULT_LIMITS).map((name) => [name, (name.endsWith('Bytes') ? size : count).optional()]),
  ) as Record<LimitName, z.ZodOptional<typeof size | typeof count>>,
);

const sourceFields = z.strictObject({
  from: text.pipe(z.string().trim().min(1)).describe('A URL, github:owner/repo[/path][#ref], or a folder.'),
  only: textList.optional().describe('Take only the items that match one of these names or patterns.'),
  exclude: textList.optional().describe('Leave out the items that match one of these.'),
  prefer: textList.optional().describe('The paths of the copies to take, where it has several of one item.'),
  allowHttp: flag.optional().describe('Allow unencrypted http: or git: beyond this machine.'),
  signedBy: publicKeys.optional().describe('Take only versions that one of these SSH keys has signed.'),
});
export const sourceSchema = z.preprocess((entry) => (isRecord(entry) ? entry : { from: entry }), sourceFields);

const sourcesSchema = z
  .record(z.string(), sourceSchema, { error: 'expected lines of "name: source"' })
  .superRefine((sources, context) => {
    const names = Object.keys(sources);
    for (const [index, name] of names.entries()) {
      const message = sourceNameProblem(name, names.slice(0, index));
      if (message) context.addIssue({ code: 'custom', path: [name], message });
    }
  });

const credentialSchema = z.strictObject({
  tokenEnv: text
    .pipe(z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable, not its value'))
    .describe('The environment variable that holds the secret.'),
  username: text.optional().describe('Send the secret as the password of this user, and not as a Bearer token.'),
});

export const settingsSchema = z
  .object(
    {
      version: count
        .refine(
          (version) => version <= SETTINGS_VERSION,
          'this file was written for a newer Skillfold; upgrade to read it',
        )
        .describe('The version of this format.'),
      paths: textList.describe('More folders of skills, plugins or marketplaces, relative to this file.'),
      sources: sourcesSchema.describe('Remote and local sources by name, in order of precedence.'),
      extends: sourceSchema.describe('A source whose registry.yaml has a baseline of policy and sources.'),
      policy: policySchema.describe('What may be installed.'),
      lint: z
        .record(
          z.string(),
          z.preprocess(
            (level) => (level === false ? 'off' : level === 'warn' ? 'warning' : level),
            z.enum(['off', 'warning', 'error']),
          ),
        )
        .describe('Another level for a rule of lint, by its code.'),
      inherit: flag.describe('Also use the settings, sources and skills of the project above this one.'),
      disabled: textList.describe('Items to leave out, as `skillfold disable` writes them.'),
      credentials: z
        .record(z.string(), credentialSchema)
        .describe("Secrets for private sites, by origin. Only in the user's file."),
      autoInstall: flag.describe("Let hooks and the server download what the lock pins. Only in the user's file."),
      usage: flag.describe('Keep a local record of which skills are used. Any tier can turn it off.'),
      vendor: flag.describe('Keep the installed copies in git.'),
      budget: count.describe('The most tokens that one activation may take.'),
      catalogBudget: count.describe('The most tokens that the catalog may take.'),
      allowMissing: flag.describe('Activate an agent even when a skill that it requires is missing.'),
      showHidden: flag.describe('Offer skills marked disable-model-invocation in the catalog.'),
      track: z
        .enum(TRACKS, { error: `expected one of ${TRACKS.join(', ')}` })
        .describe('The track to use unless one is asked for.'),
      tracks: z.partialRecord(z.enum(TRACKS), textList).describe('The workflows of each track, in order.'),
      docFolders: textList.describe('The folders that the docs index covers, from the project root.'),
      limits: limitsSchema.describe('Raises or lowers the limits on sizes and counts.'),
    },
    { error: 'expected settings, one "key: value" to a line' },
  )
  .partial();

export type SettingsFile = z.output<typeof settingsSchema> & {
  /** The names under `sources:` as the file has them. An object would put those that are numbers first. */
  readonly sourceOrder?: readonly string[];
  /** What `extends` brings, once the lock has it. Its sources are among the others. */
  readonly baseline?: { readonly policy?: PolicyRules; readonly sources: readonly string[] };
};

export interface ReadSettings {
  readonly settings: SettingsFile;
  readonly diagnostics: readonly Diagnostic[];
}

export function readSettingsFile({ settingsFile: path, guard, tier }: Scope): ReadSettings {
  try {
    const read = parseSettings(readText(path, guard).text, path);
    return tier === 'user' ? read : withoutUsersKeys(read, path);
  } catch (error) {
    if (!hasCode(error, 'INVALID_FILE')) throw error;
    throw new SkillfoldError('INVALID_CONFIG', error.message, error);
  }
}

/** A project must not choose where a secret goes, or have itself downloaded unasked. */
function withoutUsersKeys(
  { settings: { credentials, autoInstall, ...settings }, diagnostics }: ReadSettings,
  path: string,
): ReadSettings {
  const ignored = Object.entries({ credentials, autoInstall }).flatMap(([key, value]) =>
    value === undefined
      ? []
      : warningAt(path, {
          code: 'user-setting',
          message: `${key} was ignored, since only you may set it`,
          hint: 'If you want it, put it in ~/.skills/registry.yaml.',
        }),
  );
  return { settings, diagnostics: [...diagnostics, ...ignored] };
}

/** Where it `isStrict`, an unknown setting is an error and not a warning. */
export function parseSettings(source: string, path: string, { isStrict = false } = {}): ReadSettings {
  const diagnostics: Diagnostic[] = [];

  /** Spells each key as the schema does (`allow-missing` is `allowMissing`), and drops those left empty. */
  const normalize = (data: unknown, known: readonly string[], parents: readonly string[]): unknown => {
    if (!isRecord(data)) return data;
    const entries = Object.entries(data).flatMap(([written, value]) => {
      const key = known.find(
        (name) => name.toLowerCase() === written.toLowerCase().replace(/[-_]/g, '').replace('licence', 'license'),
      );
      if (key === undefined && parents[0] === 'policy') return [[written, value]];
      if (key === undefined && written !== '$schema') {
        const keys = [...parents, written];
        const hint = didYouMean(nearNames(written, known), `The settings are ${known.join(', ')}.`);
        const [message, line] = [`unknown setting "${keys.join('.')}"`, lineOfKey(source, keys)];
        if (isStrict) throw fileError('INVALID_CONFIG', message, { path, line, hint });
        diagnostics.push(warningAt(path, { code: 'unknown-setting', message: `${message} was ignored`, hint, line }));
      }
      if (key === undefined || value === null) return [];
      if (key === 'limits') return [[key, normalize(value, Object.keys(DEFAULT_LIMITS), [key])]];
      if (key === 'policy') return [[key, normalize(value, Object.keys(policySchema.shape), [key])]];
      if (key === 'extends') return [[key, normalize(value, Object.keys(sourceFields.shape), [key])]];
      if (key !== 'sources' || parents.length > 0 || !isRecord(value)) return [[key, value]];
      const sources = Object.entries(value).map(([name, entry]) => [
        name,
        normalize(entry, Object.keys(sourceFields.shape), [key, name]),
      ]);
      return [[key, Object.fromEntries(sources)]];
    });
    return Object.fromEntries(entries);
  };

  const data = normalize(
    parseYaml(source, { path, limits: DEFAULT_LIMITS }) ?? {},
    Object.keys(settingsSchema.shape),
    [],
  );
  const settings = validate(settingsSchema, data, { path, text: source, code: 'INVALID_CONFIG' });
  const hasNumbers = Object.keys(settings.sources ?? {}).some((name) => /^\d+$/.test(name));
  return {
    settings: hasNumbers ? { ...settings, sourceOrder: keysUnder(source, /^sources$/i) } : settings,
    diagnostics,
  };
}

/** A source's name is both a folder and a qualifier, as in `team:lint`. Undefined when it will do. */
export function sourceNameProblem(name: string, others: readonly string[] = []): string | undefined {
  if (['project', 'user', 'bundled'].includes(name)) return 'project, user and bundled are the names of tiers';
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(name) || pathProblem(name) !== undefined) {
    return 'a name is up to 64 letters, digits, dots, hyphens and underscores, and none that Windows reserves';
  }
  const twin = others.find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  return twin && `it differs from ${twin} only in letter case`;
}
