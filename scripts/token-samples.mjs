// What fitting and measuring the token estimator share.
import { readFileSync, statSync } from 'node:fs';
import fastGlob from 'fast-glob';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

export const realTokens = (text) => countTokens(text, { disallowedSpecial: new Set() });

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
