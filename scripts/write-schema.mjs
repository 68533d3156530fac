// Writes registry.schema.json from the zod schema of the settings. With --check, only compares.
import { readFileSync, writeFileSync } from 'node:fs';
import { importSource } from './import-source.mjs';

const file = new URL('../registry.schema.json', import.meta.url);
const { settingsJsonSchema } = await importSource('workspace/settings-json-schema');
const json = `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`;

if (!process.argv.includes('--check')) {
  writeFileSync(file, json);
} else if (readFileSync(file, 'utf8') !== json) {
  console.error('registry.schema.json is stale. Run `npm run schema`.');
  process.exitCode = 1;
}
