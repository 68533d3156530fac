// Builds the library (ESM, dependencies external) and the CLI (CommonJS, dependencies bundled).
// The CLI is CommonJS because Node starts it measurably sooner than an ES module.
import { createHash } from 'node:crypto';
import { chmodSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Module } from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import fastGlob from 'fast-glob';
import { build } from 'rolldown';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { version, dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Changes with any source file or dependency, so that no cache outlives the code that wrote it. */
function buildId() {
  const hash = createHash('sha256');
  for (const file of fastGlob.sync(['src/**', 'package*.json']).sort()) hash.update(file).update(readFileSync(file));
  return hash.digest('hex').slice(0, 16);
}

/** `import text from './file?raw'` gives a file as text, with the line ends that a browser hashes a script by. */
const rawText = {
  name: 'raw-text',
  resolveId: (id, importer) => (id.endsWith('?raw') ? resolve(dirname(importer), id) : null),
  load(id) {
    if (!id.endsWith('?raw')) return null;
    return { code: readFileSync(id.slice(0, -'?raw'.length), 'utf8').replaceAll('\r\n', '\n'), moduleType: 'text' };
  },
};

/** `import text from './file.ts?script'` gives that module as one script for a browser. */
const browserScript = {
  name: 'browser-script',
  resolveId: (id, importer) => (id.endsWith('?script') ? resolve(dirname(importer), id) : null),
  async load(id) {
    if (!id.endsWith('?script')) return null;
    const input = id.slice(0, -'?script'.length);
    const { output } = await build({ input, platform: 'browser', write: false, output: { minify: true } });
    return { code: output[0].code, moduleType: 'text' };
  },
};

const shared = {
  platform: 'node',
  transform: { target: 'node20', define: { BUILD_ID: JSON.stringify(buildId()), VERSION: JSON.stringify(version) } },
  // gray-matter's JavaScript engine holds an eval, which the reader replaces and never reaches.
  checks: { eval: false, ineffectiveDynamicImport: false },
};

/** The reader gives gray-matter its YAML engine, so the CLI need not load the default one as well. */
const withoutDefaultYamlEngine = {
  name: 'without-default-yaml-engine',
  resolveId: (id, importer) => (id === 'js-yaml' && importer?.includes('gray-matter') ? '\0unused-engine' : null),
  load: (id) => (id === '\0unused-engine' ? 'module.exports = { safeLoad() {}, safeDump() {} };' : null),
};

/**
 * Importing node:process into a CommonJS bundle reads each of its properties. On Windows, reading `title` aborts a process
 * whose console has none, which is how a host may start the server.
 */
const withGlobalProcess = {
  name: 'with-global-process',
  resolveId: (id, importer) =>
    id === 'node:process' && importer?.includes('modelcontextprotocol') ? '\0process' : null,
  load: (id) => (id === '\0process' ? 'export default globalThis.process;' : null),
};

/** The CLI holds copies of its dependencies, whose licences ask that their notices go with them. */
const licenseNotices = {
  name: 'license-notices',
  generateBundle() {
    const folders = [...this.getModuleIds()].flatMap(
      (id) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id.replaceAll('\\', '/')) ?? [],
    );
    // The report's script is bundled apart.
    const notices = [...new Set([...folders, resolve('node_modules/d3-hierarchy')])].map((cwd) => {
      const { name, version, license } = JSON.parse(readFileSync(`${cwd}/package.json`, 'utf8'));
      const files = fastGlob.sync('licen[sc]e*', { cwd, absolute: true, caseSensitiveMatch: false });
      return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(file, 'utf8').trim())].join(
        '\n\n',
      );
    });
    this.emitFile({
      type: 'asset',
      fileName: 'THIRD-PARTY-NOTICES.txt',
      source: `${notices.sort().join('\n\n---\n\n')}\n`,
    });
  },
};

/** What agents run on every tool call. With all that it imports, this is one chunk, compiled ahead. */
const EVERYDAY = /\/src\/cli\/(?:program|commands\/(?:activate|catalog|list|load|read|search|suggest))\.ts$/;

/** The source and this Node go first, so that src/cli/main.ts can tell when the bytecode does not fit. */
function compileAhead(chunk) {
  // As plain ASCII it needs no decoding, and takes one byte of memory for each character.
  const escaped = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const source = Buffer.from(readFileSync(`${chunk}.cjs`, 'utf8').replace(/[^\0-\x7f]/g, escaped));
  writeFileSync(`${chunk}.cjs`, source);
  // V8 would otherwise leave each function to be compiled on its first call.
  setFlagsFromString('--no-lazy');
  const script = new Script(Module.wrap(source.toString()));
  setFlagsFromString('--lazy');
  const node = Buffer.from(`${process.version} ${statSync(process.execPath).size}\n`);
  writeFileSync(`${chunk}.bytecode`, Buffer.concat([source, node, script.createCachedData()]));
}

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    input: 'src/index.ts',
    external: (id) =>
      Object.keys({ ...dependencies, ...optionalDependencies }).some(
        (name) => id === name || id.startsWith(`${name}/`),
      ),
    plugins: [rawText, browserScript],
    output: { dir: 'dist/lib', format: 'esm', sourcemap: true },
  }),
  build({
    ...shared,
    input: 'src/cli/main.ts',
    external: ['better-sqlite3', 'better-sqlite3-13'],
    // The CommonJS build of jsonc-parser requires its parts in a way that no bundler can follow.
    resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
    plugins: [licenseNotices, withoutDefaultYamlEngine, withGlobalProcess, rawText, browserScript],
    output: {
      dir: 'dist/cli',
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: ({ name }) => (name === 'everyday' ? '[name].cjs' : '[name]-[hash].cjs'),
      dynamicImportInCjs: false,
      codeSplitting: { groups: [{ name: 'everyday', test: (id) => EVERYDAY.test(id.replaceAll('\\', '/')) }] },
      minify: { compress: true, mangle: false },
      charset: 'ascii',
      // The library's maps hold our source. These name the file and line, without every dependency's text.
      sourcemap: true,
      sourcemapExcludeSources: true,
    },
  }),
]);
compileAhead('dist/cli/everyday');
chmodSync('dist/cli/main.cjs', 0o755);
