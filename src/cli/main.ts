#!/usr/bin/env node
// Starts the CLI. Compiling its code would take longer than running it, so the build leaves V8's bytecode beside
// the chunk that the everyday commands are in. Another version of V8 turns that down, and compiles as usual.
import { readFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(__dirname, 'everyday.cjs');
const chunk = Object.assign(new Module(filename), { filename, loaded: true });
const source = Module.wrap(readFileSync(filename, 'utf8'));
const script = new Script(source, { filename, cachedData: readFileSync(join(__dirname, 'everyday.bytecode')) });
require.cache[filename] = chunk;
script.runInThisContext()(chunk.exports, createRequire(filename), chunk, filename, __dirname);

void import('./program.js').then(async ({ run }) => {
  process.exitCode = await run(process.argv.slice(2));
});
