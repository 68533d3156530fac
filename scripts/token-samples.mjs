// What fitting and measuring the token estimator share.
import { readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import fastGlob from 'fast-glob';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { build } from 'rolldown';

export const realTokens = (text) => countTokens(text, { disallowedSpecial: new Set() });

/** A module of src/core, which the package does not export, as plain JavaScript. */
export async function compileCore(name, format) {
  const input = fileURLToPath(new URL(`../src/core/${name}.ts`, import.meta.url));
  return (await build({ input, write: false, output: { format } })).output[0].code;
}

export async function importCore(name) {
  return import(`data:text/javascript;base64,${Buffer.from(await compileCore(name, 'esm')).toString('base64')}`);
}

/** The texts in a folder, or in the files that a pattern matches. Of a gettext catalog, the translations. */
export function readTexts(place) {
  const isFolder = statSync(place, { throwIfNoEntry: false })?.isDirectory();
  return fastGlob
    .sync(isFolder ? '**' : place, { cwd: isFolder ? place : '.', absolute: true })
    .sort()
    .map((file) => (file.endsWith('.mo') ? translations(readFileSync(file)) : readFileSync(file, 'utf8')))
    .filter((text) => text !== '' && !/[\0\ufffd]/.test(text));
}

function translations(bytes) {
  const table = bytes.readUInt32LE(16);
  return Array.from({ length: bytes.readUInt32LE(8) }, (_, at) => {
    const start = bytes.readUInt32LE(table + at * 8 + 4);
    return bytes.toString('utf8', start, start + bytes.readUInt32LE(table + at * 8)).replaceAll('\0', '\n');
  }).join('\n');
}
