// For scripts that need a module of src/ which the package does not export.
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

export async function compileSource(name, format) {
  const input = fileURLToPath(new URL(`../src/${name}.ts`, import.meta.url));
  return (await build({ input, write: false, platform: 'node', output: { format } })).output[0].code;
}

export async function importSource(name) {
  return import(`data:text/javascript;base64,${Buffer.from(await compileSource(name, 'esm')).toString('base64')}`);
}
