// Holds the layering: a folder of src/ imports only from itself and the folders listed before it.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import fastGlob from 'fast-glob';

const LAYERS = [
  'core',
  'project',
  'registry',
  'disclosure',
  'search',
  'sync',
  'workflows',
  'context',
  'activation',
  'hosts',
  'inspect',
  'authoring',
  'api',
  'index',
  'mcp',
  'cli',
];
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*['"](\.[^'"]*)['"]/g;

const source = process.argv[2] ?? 'src';
const layerOf = (file) => file.split('/')[0].replace(/\.[jt]s$/, '');
const problems = [];

for (const file of fastGlob.sync('**/*.ts', { cwd: source }).sort()) {
  const layer = layerOf(file);
  if (!LAYERS.includes(layer)) problems.push(`${file}: add "${layer}" to LAYERS in scripts/check-imports.mjs`);
  for (const [, specifier] of readFileSync(`${source}/${file}`, 'utf8').matchAll(RELATIVE_IMPORT)) {
    const target = layerOf(posix.join(posix.dirname(file), specifier));
    if (LAYERS.indexOf(target) > LAYERS.indexOf(layer)) problems.push(`${file}: ${layer} may not import ${target}`);
  }
}

console.log(problems.join('\n') || 'Imports follow the layers.');
process.exitCode = problems.length > 0 ? 1 : 0;
