// Times whole processes against the floor and against openskills: interleaved, and by their medians.
// Usage: node bench/speed.mjs [SIZE...]
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openRegistry } from '../dist/lib/index.js';
import { writeLibrary } from './library.mjs';
import { CLI, FLOOR, interleave, median, printTable, runNode, runWithMemory, workbench } from './support.mjs';

const OPENSKILLS = fileURLToPath(new URL('../node_modules/openskills/dist/cli.js', import.meta.url));
const REQUEST = 'Review the database schema of the kalomi service, and check why its rutavi report query is slow';
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000, 10_000];
const { folder, env } = workbench();
const columns = [];

for (const size of sizes) {
  const cwd = join(folder, String(size));
  const skills = join(cwd, '.claude', 'skills');
  writeLibrary(skills, size);
  writeFileSync(join(cwd, 'agent.md'), '---\nskills: [skill-1, skill-2, skill-3]\n---\nDo the work.\n');
  const warm =
    (...args) =>
    () =>
      runNode(args, { cwd, env });
  const cold = () => {
    const cache = join(folder, 'cold');
    rmSync(cache, { recursive: true, force: true });
    return runNode([CLI, 'list'], { cwd, env: { ...env, SKILLFOLD_CACHE: cache } });
  };

  await runNode([CLI, 'list'], { cwd, env });
  const times = await interleave(size > 10_000 ? 5 : 31, {
    floor: warm(FLOOR, skills, '/SKILL.md'),
    '`list`': warm(CLI, 'list'),
    '`catalog`': warm(CLI, 'catalog'),
    '`load`': warm(CLI, 'load', 'skill-7'),
    '`activate`': warm(CLI, 'activate', 'agent.md'),
    '`search`': warm(CLI, 'search', 'database schema'),
    '`suggest`': warm(CLI, 'suggest', REQUEST),
    '`list`, cold': cold,
    'openskills `list`': warm(OPENSKILLS, 'list'),
    'openskills `read`': warm(OPENSKILLS, 'read', 'skill-7'),
  });
  const { floor, ...commands } = times;
  const peaks = [];
  for (const args of [['list'], ['list', '--json'], ['activate', 'agent.md'], ['search', 'database schema']]) {
    peaks.push((await runWithMemory([CLI, ...args], { cwd, env })).megabytes);
  }
  columns.push({
    'The floor': `${floor.toFixed(0)} ms`,
    ...Object.fromEntries(
      Object.entries(commands).map(([label, ms]) => [label, `${(ms / floor).toFixed(2)} (${ms.toFixed(0)} ms)`]),
    ),
    'Peak memory, warm': `${Math.max(...peaks)} MB`,
    '`resolve`, in process': `${(await resolveMicroseconds(cwd)).toFixed(1)} µs`,
  });
  rmSync(cwd, { recursive: true });
}

printTable(
  ['Times the floor', ...sizes],
  Object.keys(columns[0]).map((label) => [label, ...columns.map((column) => column[label])]),
);

async function resolveMicroseconds(cwd) {
  const registry = await openRegistry({ cwd, env });
  const rounds = Array.from({ length: 21 }, () => {
    const start = performance.now();
    for (let call = 0; call < 1000; call++) registry.resolve(`skill-${call % 100}`);
    return performance.now() - start;
  });
  return median(rounds);
}
