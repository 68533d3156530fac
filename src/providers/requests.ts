import * as z from 'zod';
import { type Diagnostic, warningAt } from '../errors/diagnostics.js';
import type { Field } from '../text/frontmatter/fields.js';
import { flag, text, textList } from '../text/schemas.js';
import { isRecord } from '../util/collections.js';
import type { DocsOptions } from './cadi-docs/shapes.js';
import type { HandoffRequest } from './handoff/provider.js';
import { type BankRequest, ROLES } from './specsmd-memory-bank/role.js';

/** What an agent's `context:` asks of each provider. */
export interface Requests {
  readonly 'memory-bank': BankRequest;
  readonly docs: DocsOptions;
  readonly handoff: HandoffRequest;
  readonly status: object;
  readonly greeting: object;
}

export type ProviderName = keyof Requests;

export interface ContextRequests {
  readonly requests: Partial<Requests>;
  /** Entries that could not be read, each with what is wrong. */
  readonly mistakes: readonly Diagnostic[];
}

/** Accepts two shorthands: `true` for the defaults, and a single value for the `main` key. */
function entry<Shape extends z.ZodRawShape>(main: string, shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const expand = (value: unknown): unknown =>
    isRecord(value) ? value : flag.safeParse(value).data ? {} : { [main]: value };
  return z.preprocess(expand, z.strictObject(shape));
}

const optional = text.optional();
const SCHEMAS: { readonly [Name in ProviderName]: z.ZodType<Requests[Name]> } = {
  'memory-bank': entry('role', { role: z.enum(ROLES).default('master'), intent: optional, unit: optional }),
  docs: entry('request', {
    request: optional,
    category: optional,
    tags: textList.optional(),
    feature: optional,
    budget: z.int().min(0).optional(),
  }),
  handoff: entry('run', { run: text, needs: textList.default([]) }),
  status: entry('value', {}),
  greeting: entry('value', {}),
};

/** Returns undefined if nothing is requested. Ignores unknown plain words, such as Claude Code's `context: fork`. */
export function readContextRequests(path: string, fields: readonly Field[]): ContextRequests | undefined {
  const requests: Record<string, unknown> = {};
  const mistakes: Diagnostic[] = [];
  const names = Object.keys(SCHEMAS) as ProviderName[];
  for (const { value: declared, line } of fields.filter(({ key }) => key === 'context')) {
    const pairs = [declared].flat().flatMap((part): [string, unknown][] => {
      if (isRecord(part)) return Object.entries(part);
      return names.some((name) => name === part) ? [[String(part), true]] : [];
    });
    for (const [written, value] of pairs) {
      if (value === null || flag.safeParse(value).data === false) continue;
      const name = names.find((known) => known.replace('-', '') === written.toLowerCase().replace(/[-_]/g, ''));
      const result = name && SCHEMAS[name].safeParse(value);
      if (name && result?.success) {
        requests[name] = result.data;
        continue;
      }
      const issue = result?.error?.issues[0];
      const message = issue
        ? `context.${[written, ...issue.path].join('.')} was ignored: ${issue.message.replace(/^Invalid \w+: /, '')}`
        : `context.${written} was ignored: there is no such provider`;
      mistakes.push(
        warningAt(path, { code: 'context-shape', message, hint: `The providers are ${names.join(', ')}.`, line }),
      );
    }
  }
  return Object.keys(requests).length + mistakes.length > 0 ? { requests, mistakes } : undefined;
}
