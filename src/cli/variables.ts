import { usageError } from './arguments.js';

export const VARIABLE_FLAG = { var: { value: 'KEY=VALUE', repeatable: true, help: 'A value for {{KEY}}' } } as const;

export function variablesOf(pairs: readonly string[] | undefined, command: string): Record<string, string> {
  const entries = (pairs ?? []).map((pair) => {
    const equals = pair.indexOf('=');
    if (equals < 1) throw usageError(`--var needs KEY=VALUE, not "${pair}"`, command);
    return [pair.slice(0, equals), pair.slice(equals + 1)];
  });
  return Object.fromEntries(entries);
}
