import { openAgent } from '../activation/agent.js';
import { resolveDeclarations } from '../activation/declarations.js';
import { type Diagnostic, skippedFile, warningAt } from '../errors/diagnostics.js';
import { readText } from '../fs/read-file.js';
import type { Entry } from '../items/item.js';
import { unresolvedAt } from '../registry/resolve-names.js';
import type { Snapshot } from '../registry/snapshot.js';

/** Whether everyone who clones the project can activate the agent. */
export async function checkAgent(snapshot: Snapshot, entry: Entry): Promise<Diagnostic[]> {
  const agent = await openAgent(snapshot, entry);
  const { required, optional, templates, unresolved } = await resolveDeclarations(snapshot, agent);
  const lines = readText(entry.path, snapshot.guardOf(entry)).text.split('\n');
  const lineOf = (name: string): number => lineNaming(lines, name);

  const failures = unresolved.map((problem) => unresolvedAt(entry.path, lineOf(problem.name), problem));
  const isPrivate = ({ kind, tier, name }: Entry): boolean =>
    tier === 'user' &&
    entry.tier !== 'user' &&
    snapshot
      .names(kind)
      .named(name)
      .every((other) => other.tier === 'user');
  const privateItems = [...required, ...optional, ...templates].filter(isPrivate).map(({ kind, id, name }) =>
    warningAt(entry.path, {
      code: 'user-tier-only',
      message: `the ${kind} ${id} is only in your user tier, so nobody else has it`,
      hint: 'Copy it into the project, or add its source to registry.yaml.',
      line: lineOf(name),
    }),
  );
  return [...agent.manifest.diagnostics, ...failures, ...privateItems];
}

/** The first line, from the declarations on, that has the name as a word. */
function lineNaming(lines: readonly string[], name: string): number {
  const start = lines.findIndex((line) => /^\s*(?:skills?|templates)\s*:/i.test(line));
  const isNaming = (line: string): boolean =>
    line.split(/[\s,"'[\]{}>]+/).some((word) => word === name || word.endsWith(`:${name}`));
  const found = lines.findIndex((line, index) => index >= start && isNaming(line));
  return Math.max(found, start, 0) + 1;
}

/** The required names that the project's own agents cannot resolve. */
export async function brokenAgents(snapshot: Snapshot): Promise<Diagnostic[]> {
  const own = snapshot.winners('agent').filter(({ tier, source }) => tier === 'project' && source === null);
  const found = await Promise.all(
    own.map((agent) => checkAgent(snapshot, agent).catch((error) => [skippedFile(agent.path, error)])),
  );
  return found.flat().filter(({ severity }) => severity === 'error');
}
