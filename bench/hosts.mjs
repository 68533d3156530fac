// What skills add to the first request of each real host, natively and connected.
// Usage: npm run test:hosts -- bench/hosts.mjs LARGE_FOLDER SMALL_FOLDER
import { cpSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { openRegistry } from 'skillfold';
import { HOSTS } from '../test/real-hosts/hosts.mjs';
import { hostedProject, tokensOf } from '../test/real-hosts/project.mjs';
import { printTable, workbench } from './support.mjs';

const REQUEST = 'Cluster this single-cell RNA-seq data, and find marker genes';
const { folder, env } = workbench();
const [large, small] = await Promise.all(
  process.argv.slice(2, 4).map(async (dir) => {
    const registry = await openRegistry({ cwd: folder, env, dirs: [resolve(dir)], bundled: false });
    const skills = registry.list().filter(({ path }) => path.endsWith('SKILL.md'));
    return [...new Map(skills.map((skill) => [skill.name, skill])).values()];
  }),
);

const rows = [];
for (const [host, { skills: native }] of Object.entries(HOSTS)) {
  /** The cost before and after connecting, and how many skills are named then. */
  async function measure(skills, place) {
    const project = hostedProject(host);
    for (const { name, path } of skills) cpSync(dirname(path), join(project.root, place, name), { recursive: true });
    const [before] = await project.ask(REQUEST);
    const [estimate] = JSON.parse(project.skillfold('connect', host, '--json')).connections;
    const [after] = await project.ask(REQUEST);
    project.remove();
    const words = new Set(after.text.match(/[\w-]+/g));
    const named = skills.filter(({ name, hidden }) => !hidden && words.has(name)).length;
    return { before: tokensOf(before), after: tokensOf(after), named, estimate };
  }
  const { before: empty } = await measure([], native);
  const [inOwn, inOurs, few] = [
    await measure(large, native),
    await measure(large, '.skills/skills'),
    await measure(small, native),
  ];
  const added = [inOwn.before, inOwn.after, inOurs.after, few.before, few.after].map((tokens) => tokens - empty);
  rows.push([
    host,
    ...added,
    Math.min(inOwn.named, inOurs.named),
    `${inOwn.estimate.tokensBefore} and ${inOwn.estimate.tokensAfter}`,
  ]);
}
console.log(
  `${large.length} skills, of which ${large.filter(({ hidden }) => !hidden).length} are offered; and ${small.length}.\n`,
);
printTable(
  [
    'Host',
    'Native',
    'Connected',
    'Connected, in .skills',
    'Few, native',
    'Few, connected',
    'Named',
    'Estimated by connect',
  ],
  rows,
);
