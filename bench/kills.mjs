// Kills each command that writes before each of its changes to the disk, and halfway through its writes, then runs it
// again. Every time, the files must end as they do in a run that nothing disturbs.
// Usage: node bench/kills.mjs [KILLS] [COMMAND...]
import { join } from 'node:path';
import { prepare, SCENARIOS } from '../test/support/kills.mjs';
import { printTable, workbench } from './support.mjs';

const WORKERS = 2;
const [least = 1000, ...only] = process.argv.slice(2);
const { folder } = workbench();
const names = Object.keys(SCENARIOS).filter((name) => only.length === 0 || only.includes(name));
const rows = new Map();
let kills = 0;

async function killThroughout(name, round) {
  const { steps, expected, killAt } = await prepare(name, join(folder, `${round}-${names.indexOf(name)}`));
  const row = rows.get(name) ?? { steps, kills: 0, differing: 0 };
  rows.set(name, row);
  for (let step = 1; step <= steps && (round === 0 || kills < least); step++) {
    const { wasKilled, state } = await killAt(step, round % 2 === 1);
    const differences = Object.keys({ ...expected, ...state }).filter((file) => expected[file] !== state[file]);
    if (wasKilled) [kills, row.kills] = [kills + 1, row.kills + 1];
    if (differences.length === 0) continue;
    console.log(`${name}, killed at step ${step} of ${steps}: ${differences.slice(0, 3).join(', ')}`);
    row.differing++;
    process.exitCode = 1;
  }
}

for (let round = 0; round === 0 || kills < least; round++) {
  const queue = [...names];
  const work = async () => {
    while (queue.length > 0) await killThroughout(queue.shift(), round);
  };
  await Promise.all(Array.from({ length: WORKERS }, work));
}
printTable(
  ['Command', 'Changes', 'Kills', 'Ended otherwise'],
  names.map((name) => [name, ...Object.values(rows.get(name))]),
);
console.log(`${kills} kills`);
