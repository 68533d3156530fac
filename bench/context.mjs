// Times a warm `docs` query over 10,000 documents against the floor, and each agent's greeting in process.
// Usage: node bench/context.mjs [AIOS_PROJECT] [DOCUMENTS]
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openRegistry } from '../dist/lib/index.js';
import {
  CLI,
  FLOOR,
  interleave,
  median,
  percentile,
  printTable,
  runNode,
  runWithMemory,
  workbench,
} from './support.mjs';

const [aiosProject, count = 10_000] = process.argv.slice(2);
const { folder, env } = workbench();
await timeDocs(join(folder, 'docs-project'), Number(count));
if (aiosProject) await timeGreetings(join(folder, 'aios-project'));

async function timeDocs(cwd, size) {
  const docs = join(cwd, 'docs', 'backend');
  mkdirSync(docs, { recursive: true });
  for (let n = 0; n < size; n++) {
    const header = `title: Service ${n} and its queue\ntags: [team${n % 50}, area${n % 7}]\nsummary: How topic${n % 1000} is retried, stored and watched in production`;
    writeFileSync(
      join(docs, `doc-${n}.md`),
      `---\n${header}\n---\n\n${'A sentence about how this part works. '.repeat(40)}`,
    );
  }
  const query =
    (...args) =>
    () =>
      runNode([CLI, 'docs', ...args], { cwd, env });
  const first = await query('topic123')();
  const { floor, ...times } = await interleave(size > 10_000 ? 5 : 21, {
    floor: () => runNode([FLOOR, docs], { cwd, env }),
    'One word, 10 documents loaded': query('topic123'),
    'Two tags, listed': query('--tags', 'team1,area1', '--list-only'),
    'A word that all have': query('queue'),
  });
  const { megabytes } = await runWithMemory([CLI, 'docs', 'topic123'], { cwd, env });
  console.log(
    `${size} documents. First index ${first.ms.toFixed(0)} ms, floor ${floor.toFixed(0)} ms, warm peak ${megabytes} MB.\n`,
  );
  printTable(
    ['Query', 'ms', 'Times the floor'],
    Object.entries(times).map(([label, ms]) => [label, Math.round(ms), (ms / floor).toFixed(2)]),
  );
}

async function timeGreetings(cwd) {
  cpSync(aiosProject, cwd, { recursive: true });
  execFileSync('git', ['init', '-q'], { cwd, env });
  const registry = await openRegistry({ cwd, env, bundled: false });
  const rows = [];
  for (const { id } of registry.list({ kind: 'agent' })) {
    const times = [];
    for (let round = 0; round < 60; round++) {
      const start = performance.now();
      await registry.greet(id);
      times.push(performance.now() - start);
    }
    rows.push([
      id,
      ...[times[0], median(times.slice(10)), percentile(times.slice(10), 0.95)].map((ms) => ms.toFixed(1)),
    ]);
  }
  printTable(['Agent', 'First, ms', 'Warm median', 'Warm p95'], rows);
}
