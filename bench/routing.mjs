// How often requests find their skill: by search, by suggest, and by the catalog's lines alone.
// REQUESTS has lines of {set, query, skill, applies}, where `skill` is a folder's name. EVERYDAY has prompts that need none.
// Usage: node bench/routing.mjs REQUESTS EVERYDAY FOLDER...

import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { openRegistry } from 'skillfold';
import { Sqlite } from '../test/support/sqlite.mjs';
import { median, printTable, workbench } from './support.mjs';

const [requestsFile, everydayFile, ...dirs] = process.argv.slice(2);
const linesOf = (file) => readFileSync(file, 'utf8').trim().split('\n');
const all = linesOf(requestsFile).map((line) => JSON.parse(line));
const everyday = linesOf(everydayFile);
const requests = all.filter(({ applies }) => applies);
const { folder, env } = workbench();
const open = (roots) => openRegistry({ cwd: folder, env, dirs: roots.map((root) => resolve(root)), bundled: false });
const registry = await open(dirs);
const skills = registry.list().filter(({ hidden }) => !hidden);
const folderOf = ({ path }) => basename(dirname(path));

async function share(cases, passes) {
  let count = 0;
  for (const one of cases) count += Number(await passes(one));
  return `${((100 * count) / cases.length).toFixed(1)}%`;
}
const within =
  (library, limit) =>
  async ({ query, skill }) =>
    (await library.search(query, { limit })).map(folderOf).includes(skill);

const rows = [];
for (const set of [...new Set(requests.map((request) => request.set)), undefined]) {
  const cases = requests.filter((request) => set === undefined || request.set === set);
  rows.push([
    set ?? 'All',
    cases.length,
    await share(cases, within(registry, 1)),
    await share(cases, within(registry, 3)),
  ]);
}
printTable(['Requests', 'Count', 'First', 'In three'], rows);
console.log(
  `Near misses that put their skill first: ${await share(
    all.filter(({ applies }) => !applies),
    within(registry, 1),
  )}\n`,
);

/** A library of these skills' main files. `examplesOf` gives the requests that each ships. */
function libraryOf(name, chosen, examplesOf = () => []) {
  for (const [index, skill] of chosen.entries()) {
    const place = join(folder, name, String(index), folderOf(skill));
    mkdirSync(place, { recursive: true });
    cpSync(skill.path, join(place, 'SKILL.md'));
    writeFileSync(
      join(place, 'eval_queries.json'),
      JSON.stringify(examplesOf(skill).map(({ query }) => ({ query, should_trigger: true }))),
    );
  }
  return open([join(folder, name)]);
}

async function measureSuggest(libraries) {
  const [cases, prompts, tokens] = [[], [], []];
  for (const library of libraries) {
    const held = new Set(library.list().map(folderOf));
    cases.push(...requests.filter(({ skill }) => held.has(skill)).map((request) => ({ ...request, library })));
    prompts.push(...everyday.map((query) => ({ query, library })));
  }
  const offered = await share(cases, async ({ library, query, skill }) => {
    const suggestion = await library.suggest(query);
    tokens.push(suggestion.tokens);
    return suggestion.items.map(folderOf).includes(skill);
  });
  return [
    offered,
    await share(prompts, async ({ library, query }) => (await library.suggest(query)).text === ''),
    median(tokens),
  ];
}
const sizes = [];
for (const size of [10, 100]) {
  const step = Math.floor(skills.length / size);
  const samples = [];
  for (let start = 0; start < Math.min(step, 10); start++)
    samples.push(await libraryOf(`${size}-${start}`, skills.filter((_, at) => at % step === start).slice(0, size)));
  sizes.push([size, ...(await measureSuggest(samples))]);
}
printTable(
  ['Skills', 'Right one offered', 'Silent on everyday prompts', 'Median tokens'],
  [...sizes, [skills.length, ...(await measureSuggest([registry]))]],
);

const [shipped, leftOut] = [0, 1].map((half) => requests.filter((_, at) => at % 2 === half));
const gains = [];
for (const [label, examples] of [
  ['None', []],
  ['The other half', shipped],
]) {
  const library = await libraryOf(label, skills, (skill) =>
    examples.filter((request) => request.skill === folderOf(skill)),
  );
  gains.push([label, await share(leftOut, within(library, 1)), await share(leftOut, within(library, 3))]);
}
printTable(['Example requests in the index', 'First', 'In three'], gains);

/** Plain BM25 over one line for each skill stands in for a model that reads those lines. */
function proxy(lineOf) {
  const database = new Sqlite(':memory:');
  database.exec('CREATE VIRTUAL TABLE lines USING fts5(text, tokenize = porter)');
  for (const skill of skills) database.prepare('INSERT INTO lines VALUES (?)').run(lineOf(skill));
  const best = database.prepare('SELECT rowid FROM lines WHERE lines MATCH ? ORDER BY rank LIMIT 1').pluck();
  return share(requests, ({ query, skill }) => {
    const row = best.get([...new Set(query.toLowerCase().match(/[a-z\d]+/g))].map((word) => `"${word}"`).join(' OR '));
    return row !== undefined && folderOf(skills[row - 1]) === skill;
  });
}
const lines = [['Names alone', await proxy(({ name }) => name)]];
for (const budget of [4000, 6000, 12_000]) {
  const given = new Map(
    [...(await registry.catalog({ budget })).text.matchAll(/^- (\S+): (.*)$/gm)].map(([, address, text]) => [
      registry.resolve(address).item.id,
      text,
    ]),
  );
  lines.push([
    `The catalog, in ${budget.toLocaleString('en')} tokens`,
    await proxy(({ id, name }) => `${name} ${given.get(id) ?? ''}`),
  ]);
}
printTable(
  ['Lines', 'First'],
  [...lines, ['Whole descriptions', await proxy(({ name, description }) => `${name} ${description}`)]],
);
