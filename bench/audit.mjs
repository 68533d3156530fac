// How many items have each kind of fact, in each group of folders. With a seed, a sample of each kind to label.
// Usage: node bench/audit.mjs [--sample SEED] FOLDER...
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { audit } from 'skillfold';
import { printTable, workbench } from './support.mjs';

const SAMPLE_SIZE = 25;
const RARE = ['pipe-to-shell', 'invisible-text', 'encoded-blob', 'embedded-key'];
const { values, positionals } = parseArgs({ options: { sample: { type: 'string' } }, allowPositionals: true });
const { folder: cwd, env } = workbench();

const items = [];
const startedAt = performance.now();
for (const folder of positionals) items.push(...(await audit(resolve(folder), { cwd, env })).items);
const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);

const having = (kinds, among = items) => among.filter(({ facts }) => facts.some(({ kind }) => kinds.includes(kind)));
const kinds = [...new Set(items.flatMap(({ facts }) => facts.map(({ kind }) => kind)))].sort();
const skills = items.filter(({ kind }) => kind === 'skill');
const share = ((100 * having(RARE, skills).length) / skills.length).toFixed(1);
console.log(`${items.length} items in ${seconds} s. ${share}% of the ${skills.length} skills have a rare fact.\n`);
printTable(
  ['Kind', 'Items'],
  kinds.map((kind) => [kind, having([kind]).length]),
);

for (const kind of values.sample ? kinds : []) {
  // One fact of each item, so that a plugin or a long file does not fill the sample.
  const [seed, seen] = [Number(values.sample), new Map()];
  for (const { facts } of having([kind])) {
    const own = facts.filter((fact) => fact.kind === kind);
    const fact = own[seed % own.length];
    seen.set(`${fact.path} ${fact.value}`, fact);
  }
  const size = Math.min(SAMPLE_SIZE, seen.size);
  const [sample] = fc.sample(fc.shuffledSubarray([...seen.values()], { minLength: size, maxLength: size }), {
    seed,
    numRuns: 1,
  });
  console.log(`\n${kind}`);
  for (const { value, path, line } of sample) {
    const text = readFileSync(path, 'utf8').split('\n')[line - 1].trim();
    const start = Math.max(0, text.indexOf(value.slice(0, 12)) - 70);
    console.log(
      `  ${value.slice(0, 60)} | ${path.split('/').at(-1)} | ${kind === 'binary' ? '' : text.slice(start, start + 140)}`,
    );
  }
}
