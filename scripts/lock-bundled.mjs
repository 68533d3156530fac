// Writes registry.lock.json, which pins the bundled content as the source `bundled`. With --check, only compares.
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import fastGlob from 'fast-glob';
import { openRegistry } from '../dist/lib/index.js';

const KINDS = ['agent', 'skill', 'template', 'workflow'];
const root = fileURLToPath(new URL('..', import.meta.url));
const lockFile = join(root, 'registry.lock.json');

const emptyHome = mkdtempSync(join(tmpdir(), 'skillfold-lock-'));
const registry = await openRegistry({ cwd: emptyHome, env: { HOME: emptyHome, USERPROFILE: emptyHome } });
rmSync(emptyHome, { recursive: true });

const items = KINDS.flatMap((kind) => registry.list({ kind })).map(({ id, kind, path }) => ({
  id,
  kind,
  path: relative(root, path).replaceAll('\\', '/'),
}));
const files = fastGlob
  .sync(`{${KINDS.join(',')}}s/**`, { cwd: root })
  .sort()
  .map((file) => {
    const sha256 = createHash('sha256')
      .update(readFileSync(join(root, file)))
      .digest('hex');
    return [file, { sha256, executable: (statSync(join(root, file)).mode & 0o100) !== 0 }];
  });
const bundled = { from: 'bundled', items, files: Object.fromEntries(files) };
const lock = `${JSON.stringify({ lockfileVersion: 1, sources: { bundled } }, null, 2)}\n`;

if (!process.argv.includes('--check')) {
  writeFileSync(lockFile, lock);
} else if (readFileSync(lockFile, 'utf8') !== lock) {
  console.error('registry.lock.json is stale. Run `npm run lock`.');
  process.exitCode = 1;
}
