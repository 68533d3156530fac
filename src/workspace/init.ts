import { existsSync } from 'node:fs';
import { writeAtomically } from '../fs/atomic-write.js';
import type { Scope } from './scopes.js';

const STARTER_SETTINGS = `# Skillfold's settings. Every key but the version is optional.
version: 1

# Where skills come from. \`skillfold add SOURCE\` writes these:
# sources:
#   team: https://skills.example.com

# More folders of skills, plugins or marketplaces:
# paths: [../company-skills]

# Tokens for the catalog, and for one agent's whole activation:
# catalogBudget: 4000
# budget: 20000
`;

/** Writes a commented registry.yaml, unless there is one. */
export function initScope({ settingsFile: path, guard }: Scope): { path: string; created: boolean } {
  const created = !existsSync(path);
  if (created) writeAtomically(path, STARTER_SETTINGS, guard, { replaces: null });
  return { path, created };
}
