#!/usr/bin/env node
// Starts the CLI. Compiling its code would take longer than running it, so the build leaves V8's bytecode beside
// the chunk that the everyday commands are in. Another version of V8 turns that down, and compiles as usual.
import { readFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

/**
 * V8 checks only the length of the source, and would run old bytecode after an edit that keeps it. So the file
 * starts with the source that it was compiled from, and is used only while that is still the same.
 */
function bytecodeOf(source: Buffer): Buffer | undefined {
  try {
    const file = readFileSync(join(__dirname, 'everyday.bytecode'));
    return file.subarray(0, source.length).equals(source) ? file.subarray(source.length) : undefined;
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
