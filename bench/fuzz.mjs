// Gives each reader random texts for a while, then long repeats, to find crashes and more than linear time.
// Usage: node bench/fuzz.mjs [SECONDS_EACH] [READER...]
import { join } from 'node:path';
import fc from 'fast-check';
import { ATOMS, readersIn } from '../test/support/readers.mjs';
import { printTable, workbench } from './support.mjs';

const [SHORT, LONG] = [12_000, 48_000];
/** Four times the text may take twice as long as that again, and a time this short is noise. */
const [MOST_GROWTH, NOISE_MS] = [8, 120];

const [seconds = 5, ...only] = process.argv.slice(2);
const { folder, env } = workbench();
const readers = Object.entries(readersIn(join(folder, 'project'), env)).filter(
  ([name]) => only.length === 0 || only.includes(name),
);
const atom = fc.constantFrom(...ATOMS);
const joined = (constraints) => fc.array(atom, constraints).map((atoms) => atoms.join(''));
const rows = [];

for (const [name, read] of readers) {
  const findings = [];
  const time = async (text) => {
    const start = performance.now();
    await read(text).catch((error) =>
      findings.push(`${JSON.stringify(text.slice(0, 80))} threw ${error.message.slice(0, 80)}`),
    );
    return performance.now() - start;
  };
  const during = async (arbitrary, work) => {
    let count = 0;
    for (const end = Date.now() + seconds * 500; Date.now() < end; count++) await work(fc.sample(arbitrary, 1)[0]);
    return count;
  };
  let slowest = 0;
  const grow = async ([prefix, unit]) => {
    const textOf = (length) => prefix + unit.repeat(length / unit.length);
    const long = await time(textOf(LONG));
    slowest = Math.max(slowest, long);
    if (long < NOISE_MS || Math.min(long, await time(textOf(LONG))) < MOST_GROWTH * (await time(textOf(SHORT)))) return;
    findings.push(`${JSON.stringify(prefix)} and many ${JSON.stringify(unit)} took ${long.toFixed(0)} ms`);
  };
  const random = await during(joined({ maxLength: 40 }), time);
  for (const unit of ATOMS) await grow(['a', unit]);
  const repeats = await during(fc.tuple(joined({ maxLength: 2 }), joined({ minLength: 1, maxLength: 3 })), grow);
  for (const finding of findings.slice(0, 12)) console.log(`${name}: ${finding}`);
  rows.push([name, random, ATOMS.length + repeats, Math.round(slowest), findings.length]);
  if (findings.length > 0) process.exitCode = 1;
}
printTable(['Reader', 'Random texts', 'Long repeats', 'Slowest, ms', 'Findings'], rows);
