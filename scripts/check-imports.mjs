// Holds the architecture: each folder of src/ imports only what the map allows, and no imports form a circle.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import fastGlob from 'fast-glob';

const BASE = 'util errors fs cache text';
const LIBRARY = `${BASE} workspace items sources registry usage`;
const SYNC_PARTS = 'sync/store sync/http sync/archives sync/backends';
const FEATURES = `${LIBRARY} disclosure search workflows providers activation`;

/** A folder may import itself and those beside its name. A row covers the folders below it that have none. */
const ALLOWED = {
  util: '',
  errors: 'util',
  fs: 'util errors',
  cache: 'util fs',
  text: 'util errors fs',
  workspace: BASE,
  usage: `${BASE} workspace`,
  items: `${BASE} workspace`,
  sources: `${BASE} workspace`,
  audit: `${BASE} workspace items sources`,
  signatures: BASE,
  policy: `${BASE} workspace items sources audit signatures`,
  'host-settings': `${BASE} workspace items`,
  registry: `${BASE} workspace items sources host-settings`,
  disclosure: LIBRARY,
  search: `${LIBRARY} disclosure`,
  workflows: `${LIBRARY} disclosure providers activation`,
  providers: `${BASE} workspace items disclosure search`,
  activation: `${LIBRARY} disclosure providers`,
  hosts: `${LIBRARY} host-settings disclosure search activation`,
  lint: `${LIBRARY} disclosure search activation workflows`,
  stats: `${LIBRARY} audit disclosure search activation workflows hosts`,
  'sync/store': `${BASE} items sources`,
  'sync/http': `${BASE} workspace sources sync/store`,
  'sync/archives': `${BASE} sync/store`,
  'sync/backends': `${BASE} signatures workspace items sources ${SYNC_PARTS}`,
  'sync/pipeline': `${LIBRARY} audit policy signatures ${SYNC_PARTS}`,
  'sync/commands': `${LIBRARY} audit policy disclosure search hosts lint ${SYNC_PARTS} sync/pipeline`,
  publish: `${LIBRARY} signatures sync/backends`,
  doctor: `${LIBRARY} audit policy sync/pipeline hosts lint sync/commands`,
  tools: `${FEATURES} hosts`,
  api: `${FEATURES} tools doctor lint stats sync/commands sync/pipeline`,
  index: `${FEATURES} audit doctor api hosts lint stats publish sync/commands sync/pipeline`,
  mcp: `${FEATURES} hosts tools`,
  cli: `${FEATURES} audit api hosts lint stats publish doctor mcp sync/commands sync/pipeline`,
};
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*['"](\.[^'"]*)\.js['"]/g;

const source = process.argv[2] ?? 'src';
const rowOf = (file) => Object.keys(ALLOWED).findLast((row) => file === `${row}.ts` || file.startsWith(`${row}/`));
const importsOf = (file) =>
  [...readFileSync(`${source}/${file}`, 'utf8').matchAll(RELATIVE_IMPORT)].map(
    ([, specifier]) => `${posix.join(posix.dirname(file), specifier)}.ts`,
  );
const files = fastGlob.sync('**/*.ts', { cwd: source }).sort();
const graph = new Map(files.map((file) => [file, importsOf(file)]));
const problems = [];

// These reach only Skillfold's cache, its own package and the terminal. All other code must go through a guard.
const MAY_USE_THE_DISK =
  /^(?:fs|cache|usage|sync\/(?:store|http|archives))\/|^disclosure\/(?:ledger|render-cache)\.ts$|^cli\/(?:main|terminal)\.ts$/;
const ONLY_LOOKS = /^(?:type .*|existsSync|readdirSync|lstatSync|readlinkSync)$/;
for (const file of files.filter((path) => !MAY_USE_THE_DISK.test(path))) {
  const imports = readFileSync(`${source}/${file}`, 'utf8').matchAll(
    /^import ([^;]*) from 'node:(?:fs|child_process)[/']/gm,
  );
  for (const name of [...imports].flatMap(([, names]) => names.split(/[{},]/)).map((written) => written.trim()))
    if (name !== '' && !ONLY_LOOKS.test(name)) problems.push(`${file}: use the functions in fs/, not ${name}`);
}

for (const [file, targets] of graph) {
  const row = rowOf(file);
  if (row === undefined) problems.push(`${file}: add its folder to ALLOWED in scripts/check-imports.mjs`);
  for (const target of row === undefined ? [] : new Set(targets.map(rowOf))) {
    if (target !== row && !ALLOWED[row].split(' ').includes(target))
      problems.push(`${file}: ${row} may not import ${target}`);
  }
}

// Type-only and lazy imports count too: a reader has to follow them all the same.
const finished = new Set();
function visit(file, trail) {
  if (trail.includes(file)) problems.push(`circle: ${[...trail.slice(trail.indexOf(file)), file].join(' > ')}`);
  else if (!finished.has(file)) {
    for (const target of graph.get(file) ?? []) visit(target, [...trail, file]);
    finished.add(file);
  }
}
for (const file of files) visit(file, []);

console.log(problems.join('\n') || 'Imports follow the map.');
process.exitCode = problems.length > 0 ? 1 : 0;
