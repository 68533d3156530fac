// Retakes docs/report.png from folders of skills. Build first.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { launchChromium } from './chromium.mjs';

const WIDTH = 1220;

const inRepository = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
const dirs = process.argv.slice(2).flatMap((folder) => ['--dir', resolve(folder)]);
if (dirs.length === 0) {
  console.error('usage: node scripts/picture-report.mjs FOLDER...');
  process.exit(2);
}

const browser = await launchChromium();
const scratch = mkdtempSync(join(tmpdir(), 'skillfold-picture-'));
try {
  const report = join(scratch, 'report.html');
  const command = [inRepository('dist/cli/main.cjs'), 'stats', '--no-user', '--no-bundled', '--html', report, ...dirs];
  const env = { ...process.env, SKILLFOLD_CACHE: join(scratch, 'cache') };
  execFileSync(process.execPath, command, { cwd: scratch, env, stdio: 'inherit' });

  const page = await browser.newPage({ viewport: { width: WIDTH, height: 800 }, colorScheme: 'light' });
  await page.goto(pathToFileURL(report).href);
  // Down to the table, which looks like any other.
  const { y } = await page.getByRole('region', { name: 'Every item' }).boundingBox();
  const clip = { x: 0, y: 0, width: WIDTH, height: y - 1 };
  await page.screenshot({ path: inRepository('docs/report.png'), fullPage: true, clip });
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true, force: true });
}
