// Syncs a source at, and just past, each default limit, with Node's heap capped at 512 MB.
// Usage: node bench/limits.mjs
import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGzip } from 'node:zlib';
import { Header } from 'tar/header';
import { CLI, printTable, runWithMemory, workbench } from './support.mjs';

const MIB = 2 ** 20;
const MAIN = '---\nname: a\ndescription: A.\n---\nBody\n';
const { folder, env } = workbench();

/** The sizes of files that come to this many bytes, with SKILL.md. */
const adding = (total) => [...Array(31).fill(32 * MIB), total - 31 * 32 * MIB - MAIN.length];
const CASES = [
  ['One file of 50 MiB', (over) => ({ sizes: [50 * MIB + over] })],
  ['1 GiB unpacked', (over) => ({ sizes: adding(1024 * MIB + over) })],
  ['100,000 files', (over) => ({ sizes: Array(99_999 + over).fill(8) })],
  ['30 s of silence', (over) => ({ sizes: [], silenceMs: 29_000 + 2000 * over })],
];

async function archiveOf(sizes) {
  const gzip = createGzip({ level: 1 });
  const add = (path, bytes) => {
    const header = Buffer.alloc(512);
    new Header({ path, type: 'File', size: bytes.length, mode: 0o644, mtime: new Date(0) }).encode(header);
    gzip.write(Buffer.concat([header, bytes, Buffer.alloc((512 - (bytes.length % 512)) % 512)]));
  };
  add('SKILL.md', Buffer.from(MAIN));
  for (const [index, size] of sizes.entries()) add(`d${index % 100}/f${index}`, Buffer.alloc(size, `${index} `));
  return buffer(gzip.end(Buffer.alloc(1024)));
}

async function syncOnce({ sizes, silenceMs = 0 }) {
  const archive = await archiveOf(sizes);
  const digest = `sha256:${createHash('sha256').update(archive).digest('hex')}`;
  const skills = [{ name: 'a', description: 'A.', type: 'archive', url: '/a.tar.gz', digest }];
  const index = JSON.stringify({ $schema: 'https://schemas.agentskills.io/discovery/0.2.0/schema.json', skills });
  const server = createServer(async ({ url }, response) =>
    response.end(url === '/a.tar.gz' ? await sleep(silenceMs, archive) : index),
  );
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const cwd = join(folder, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'registry.yaml'), `sources: {big: http://127.0.0.1:${server.address().port}}`);
  const options = { cwd, env: { ...env, SKILLFOLD_CACHE: join(cwd, 'cache') }, mayFail: true, timeout: 300_000 };
  const { ms, megabytes, stdout } = await runWithMemory(['--max-old-space-size=512', CLI, 'sync', '--json'], options);
  server.close().closeAllConnections();
  rmSync(cwd, { recursive: true });
  return `${JSON.parse(stdout).failed[0]?.code ?? 'Synced'}, ${(ms / 1000).toFixed(1)} s, ${megabytes} MB`;
}

const rows = [];
for (const [limit, sourceOf] of CASES) rows.push([limit, await syncOnce(sourceOf(0)), await syncOnce(sourceOf(1))]);
printTable(['Limit', 'Just within', 'Just past'], rows);
