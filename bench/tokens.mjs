// The token estimator's error against o200k, and its cost: node bench/tokens.mjs FOLDER_OR_PATTERN...
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileSource, importSource } from '../scripts/import-source.mjs';
import { readTexts, realTokens } from '../scripts/token-samples.mjs';
import { median, percentile, printTable, runNode, workbench } from './support.mjs';

const places = process.argv.slice(2);
if (places.length === 0) throw new Error('usage: tokens.mjs FOLDER_OR_PATTERN...');
const { folder, env } = workbench();
const { countTokens } = await importSource('text/tokens/count');
const percent = (share) => `${(share * 100).toFixed(1)}%`;

function errors(files, estimate) {
  const signed = files.map(({ text, real }) => estimate(text) / real - 1);
  const sizes = signed.map(Math.abs);
  return [median(sizes), percentile(sizes, 0.95), median(signed)].map(percent);
}

const sets = places.map((place) => [place, readTexts(place).map((text) => ({ text, real: realTokens(text) }))]);
const everything = sets.flatMap(([, files]) => files);
printTable(
  ['Texts', 'Files', 'Median error', 'p95', 'Bias', 'Characters / 4: median', 'p95', 'Bias'],
  [...sets, ['All', everything]].map(([name, files]) => [
    name,
    files.length,
    ...errors(files, countTokens),
    ...errors(files, (text) => text.length / 4),
  ]),
);

const whole = everything.map(({ text }) => text).join('\n');
writeFileSync(join(folder, 'tokens.cjs'), await compileSource('text/tokens/count', 'cjs'));
writeFileSync(join(folder, 'sample.txt'), whole.slice(0, 20_000));
writeFileSync(
  join(folder, 'first-call.cjs'),
  `const text = require('node:fs').readFileSync('sample.txt', 'utf8');
  const start = process.hrtime.bigint();
  require('./tokens.cjs').countTokens(text);
  const ms = Number(process.hrtime.bigint() - start) / 1e6;
  console.log(ms);`,
);
const firstCalls = [];
for (let run = 0; run < 21; run++) {
  firstCalls.push(Number((await runNode(['first-call.cjs'], { cwd: folder, env })).stdout));
}
const start = performance.now();
for (const { text } of everything) countTokens(text);
const perSecond = whole.length / 1000 / (performance.now() - start);
printTable(
  ['Loading and counting 20,000 characters in a new process, ms', 'Once warm, million characters a second'],
  [[median(firstCalls).toFixed(1), Math.round(perSecond)]],
);
