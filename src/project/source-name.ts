import { pathProblem } from '../core/portable-path.js';

/** A source's name is both a folder and a qualifier, as in `team:lint`. Undefined when it will do. */
export function sourceNameProblem(name: string, others: readonly string[] = []): string | undefined {
  if (['project', 'user', 'bundled'].includes(name)) return 'project, user and bundled are the names of tiers';
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(name) || pathProblem(name) !== undefined) {
    return 'a name is up to 64 letters, digits, dots, hyphens and underscores, and none that Windows reserves';
  }
  const twin = others.find((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  return twin && `it differs from ${twin} only in letter case`;
}
