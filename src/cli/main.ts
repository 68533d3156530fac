#!/usr/bin/env node
// Starts the CLI. Compiling its code would take longer than running it, so the build leaves V8's bytecode beside
// the chunk that the everyday commands are in. Any other Node compiles that chunk as usual.
import { readFileSync, statSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

/**
 * V8's own checks are too weak: it runs old bytecode after an edit that keeps the source's length, and Node 20.19 crashes
 * on that of 20.20. So the file starts with the source and the Node binary that it was made from, and both must match.
 */
function bytecodeOf(source: Buffer): Buffer | undefined {
  try {
    const file = readFileSync(join(__dirname, 'everyday.bytecode'));
    const node = `${process.version} ${statSync(process.execPath).size}\n`;
    const start = source.length + node.length;
    const isMatch =
      file.subarray(0, source.length).equals(source) && file.toString('latin1', source.length, start) === node;
    return isMatch ? file.subarray(start) : undefined;
  } catch {
    return undefined;
  }
}

function loadEverydayChunk(): void {
  const filename = join(__dirname, 'everyday.cjs');
  const chunk = Object.assign(new Module(filename), { filename, loaded: true });
  const source = readFileSync(filename);
  const script = new Script(Module.wrap(source.toString()), { filename, cachedData: bytecodeOf(source) });
  require.cache[filename] = chunk;
  script.runInThisContext()(chunk.exports, createRequire(filename), chunk, filename, __dirname);
}

// Node applies source maps only to code that it loads itself. Importing util/debug.ts here would load the chunk too soon.
if (process.env.SKILLFOLD_DEBUG) process.setSourceMapsEnabled(true);
if (!process.sourceMapsEnabled) loadEverydayChunk();

void import('./program.js').then(async ({ run }) => {
  process.exitCode = await run(process.argv.slice(2));
});
