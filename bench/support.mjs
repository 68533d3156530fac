import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../dist/cli/main.cjs', import.meta.url));
export const FLOOR = fileURLToPath(new URL('floor.cjs', import.meta.url));
const REPORT_MEMORY = fileURLToPath(new URL('report-memory.cjs', import.meta.url));

/** A folder that goes when the benchmark ends, with an empty home in it. */
export function workbench() {
  const folder = mkdtempSync(join(tmpdir(), 'skillfold-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const home = join(folder, 'home');
  mkdirSync(home);
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}\n`);
  // Nothing else is inherited. NODE_EXTRA_CA_CERTS, for one, slows every start of Node.
  return { folder, env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home } };
}

/** Times one whole Node process, with its output read through a pipe. */
export function runNode(args, { mayFail, ...options } = {}) {
  const start = performance.now();
  const child = spawn(process.execPath, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr] = [[], []];
  child.stdout.on('data', (chunk) => stdout.push(chunk));
  child.stderr.on('data', (chunk) => stderr.push(chunk));
  return new Promise((resolve, reject) => {
    child.on('close', (status) => {
      const ms = performance.now() - start;
      const text = { stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() };
      if (status === 0 || mayFail) resolve({ ms, ...text });
      else reject(new Error(`${args.join(' ')} failed:\n${text.stderr}${text.stdout.slice(0, 500)}`));
    });
  });
}

/** As runNode, and with the process's peak resident memory in megabytes. */
export async function runWithMemory(args, options) {
  const result = await runNode(['--require', REPORT_MEMORY, ...args], options);
  return { ...result, megabytes: Math.round(Number(/peak (\d+)/.exec(result.stderr)[1]) / 1024) };
}

/** Each task's median time. Taking turns spreads the machine's noise evenly; the first two rounds only warm up. */
export async function interleave(rounds, tasks) {
  const times = Object.fromEntries(Object.keys(tasks).map((label) => [label, []]));
  for (let round = -2; round < rounds; round++) {
    for (const [label, task] of Object.entries(tasks)) {
      const { ms } = await task();
      if (round >= 0) times[label].push(ms);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([label, all]) => [label, median(all)]));
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

export function printTable(titles, rows) {
  const cell = (value) => (typeof value === 'number' ? value.toLocaleString('en') : value);
  for (const row of [titles, titles.map(() => '---'), ...rows]) console.log(`| ${row.map(cell).join(' | ')} |`);
  console.log();
}
