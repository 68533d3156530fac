// Publishes a folder of skills, then syncs it cold, unchanged, and with one skill changed.
// Usage: node bench/sync.mjs FOLDER
import { createHash } from 'node:crypto';
import { appendFileSync, chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { CLI, printTable, runWithMemory, workbench } from './support.mjs';

if (!process.argv[2]) throw new Error('Usage: node bench/sync.mjs FOLDER');
const { folder, env } = workbench();
const [library, site, project] = ['library', 'site', 'project'].map((name) => join(folder, name));
cpSync(process.argv[2], library, { recursive: true });
for (const path of ['.', ...readdirSync(library, { recursive: true })]) chmodSync(join(library, path), 0o755);

// No compression, which is the hardest case: the index is sent whole whenever anything changes.
const server = createServer((request, response) => {
  const body = readFileSync(join(site, request.url));
  const etag = `"${createHash('sha256').update(body).digest('hex')}"`;
  if (request.headers['if-none-match'] === etag) response.writeHead(304).end();
  else response.writeHead(200, { etag }).end(body);
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
mkdirSync(project);
writeFileSync(join(project, 'registry.yaml'), `sources:\n  all: http://127.0.0.1:${server.address().port}\n`);

const rows = [];
async function measure(label, ...args) {
  const { ms, megabytes, stdout } = await runWithMemory([CLI, ...args, '--json'], { cwd: project, env });
  const result = JSON.parse(stdout);
  rows.push([label, result.requests ?? '', result.bytes ?? '', (ms / 1000).toFixed(2), megabytes]);
  return result;
}

const { items } = await measure('Publish', 'publish', library, '--out', site);
const cold = await measure('Sync, cold', 'sync');
await measure('Sync, unchanged', 'sync');

const skillFiles = readdirSync(library, { recursive: true })
  .filter((path) => path.endsWith('SKILL.md'))
  .sort();
appendFileSync(join(library, skillFiles[skillFiles.length >> 1]), '\nOne more line.\n');
await measure('Publish, one skill changed', 'publish', library, '--out', site);
const changed = await measure('Sync, one skill changed', 'sync');
server.close();

printTable(['Step', 'Requests', 'Body bytes', 'Seconds', 'Peak MB'], rows);
console.log(
  `${items.length} items. One change costs ${(100 - (100 * changed.bytes) / cold.bytes).toFixed(1)}% fewer bytes than a cold sync.`,
);
