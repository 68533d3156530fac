import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import fastGlob from 'fast-glob';
import { expect, test } from 'vitest';
import { commitAll, git } from './support/git.js';
import { blocksOf, follow, textOf } from './support/manual.js';
import { github } from './support/remotes.js';
import { REPOSITORY, sandbox, skill } from './support/sandbox.js';

const PAGES = [
  'README.md',
  ...readdirSync(join(REPOSITORY, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const run = (box, program, ...args) => promisify(execFile)(program, args, { cwd: box.root, env: box.env });

/** What a reader of these pages is told to expect. */
const SEEN = {
  'docs/getting-started.md': [
    /Next: `skillfold connect/,
    /- superpowers:systematic-debugging: Debug/,
    /Disabled superpowers:brainstorming/,
  ],
  'docs/authoring.md': [/3 of 3/, /references\/breaking\.md/],
};

// test/sync/story.test.ts runs the guide for teams, which needs several people and a server.
const RUNNABLE = PAGES.filter((page) => blocksOf(textOf(page), 'sh').length > 0 && page !== 'docs/teams.md');

test.skipIf(process.platform === 'win32').each(RUNNABLE)('the commands in %s run', async (page) => {
  const api = await github({
    'skills/systematic-debugging/SKILL.md': skill(
      'systematic-debugging',
      'Debug a test failure, and find its root cause.',
    ),
    'skills/brainstorming/SKILL.md': skill('brainstorming'),
  });
  for (const [route, answer] of Object.entries(api.routes))
    api.routes[route.replace('acme/kit', 'obra/superpowers')] = answer;
  const box = sandbox({ 'task.md': 'Review a diff.', '.skills/skills/a/SKILL.md': skill('a') }, api.env);
  git(box, 'init');
  if (!SEEN[page]) await box.run('add', 'obra/superpowers');
  for (const message of ['One', 'Two']) commitAll(box, message);
  const output = await follow(box, textOf(page));
  for (const pattern of SEEN[page] ?? []) expect(output).toMatch(pattern);
  expect(output).not.toMatch(/^error/m);
});

test("the README's first command runs the main job", async () => {
  const [, words] = /^npm ci && npm run -s skills -- (.*)$/m.exec(textOf('README.md'));
  expect((await sandbox().run(...words.split(' '))).stdout).toContain('<skill_content name="reviewing-changes">');
});

test.each(blocksOf(textOf('docs/library.md'), 'ts').map((code, index) => [index + 1, code]))(
  'library example %i runs',
  async (_, code) => {
    const library = pathToFileURL(join(REPOSITORY, 'dist/lib/index.js'));
    const box = sandbox({ 'example.mjs': code.replace("'skillfold'", JSON.stringify(library)) });
    expect((await run(box, process.execPath, 'example.mjs')).stderr).toBe('');
  },
);

const flagsIn = (text) => text.match(/--[a-z][\w-]+/g) ?? [];

/** The commands below these words, each with the flags of its own that its help lists. */
async function commandsInHelp(box, ...words) {
  const help = (await box.run(...words, '--help', ...(words.length === 0 ? ['--all'] : []))).stdout.split(
    'Global options',
  )[0];
  if (!/^Usage: .* COMMAND /m.test(help))
    return [{ name: words.join(' '), flags: help.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm) ?? [] }];
  const inner = help.split('Examples:')[0].match(/(?<=^ {2})[a-z][\w-]+/gm);
  return (await Promise.all(inner.map((word) => commandsInHelp(box, ...words, word)))).flat();
}

/** Each usage in the reference's tables, with the text above its table, which names the flags that rows share. */
function usagesIn(manual) {
  return manual.split(/^## /m).flatMap((section) => {
    const [introduction, table = ''] = section.split(/^\| Command \|.*\n.*\n/m);
    const cells = table.split('\n\n')[0].match(/(?<=^\| ).*?(?= \| )/gm) ?? [];
    return cells.flatMap((cell) => cell.match(/`.*?`/g)).map((code) => ({ usage: code.slice(1, -1), introduction }));
  });
}

test('the reference has every command with its own flags, and no other', async () => {
  const box = sandbox();
  const manual = textOf('docs/commands.md');
  const commands = await commandsInHelp(box);
  const usages = usagesIn(manual);
  const isOf = (name, { usage }) => `${usage} `.startsWith(`${name} `);
  expect(usages.filter((row) => !commands.some(({ name }) => isOf(name, row)))).toEqual([]);

  for (const { name, flags } of commands) {
    const rows = usages.filter((row) => isOf(name, row));
    expect.soft(rows, `the rows of ${name}`).not.toEqual([]);
    const own = rows.flatMap(({ usage }) => flagsIn(usage));
    const shared = rows.flatMap(({ introduction }) => flagsIn(introduction));
    const missing = flags.filter((flag) => !own.includes(flag) && !shared.includes(flag));
    const invented = own.filter((flag) => !flags.includes(flag));
    expect.soft(missing, `flags of ${name} that the reference lacks`).toEqual([]);
    expect.soft(invented, `flags in the reference that ${name} lacks`).toEqual([]);
  }

  const known = [...commands.flatMap(({ flags }) => flags), ...flagsIn((await box.run('--help')).stdout)];
  expect(flagsIn(manual).filter((flag) => !known.includes(flag))).toEqual([]);
});

test('the page of lint rules has every code that lint can report, and no other', () => {
  const declared = textOf('src/errors/diagnostic-codes.ts').match(/(?<=^ {2}(?:\| )?')[a-z-]+(?=')/gm);
  const reporters = [
    'lint',
    'items',
    'text',
    'workflows/formats',
    'workflows/outcomes.ts',
    'registry',
    'workspace',
    'sources',
  ];
  const files = fastGlob.sync(
    reporters.flatMap((path) => [`src/${path}`, `src/${path.replace('.ts', '')}/**/*.ts`]),
    { cwd: REPOSITORY, suppressErrors: true },
  );
  const source = files.map(textOf).join('');
  const listed = textOf('docs/lint.md')
    .match(/^\| `.*?\|/gm)
    .join('')
    .match(/(?<=`)[a-z-]+(?=`)/g);
  // Only a command that copies files reports these two.
  const known = [...listed, 'left-out', 'edits-backed-up'];
  expect(declared.filter((code) => source.includes(`'${code}'`) && !known.includes(code))).toEqual([]);
  const isComposed = (code) => /^(?:skill|template|agent)-(?:missing|ambiguous)$/.test(code);
  const isOfError = (code) =>
    textOf('src/errors/skillfold-error.ts').includes(`'${code.toUpperCase().replaceAll('-', '_')}'`);
  expect(listed.filter((code) => !declared.includes(code) && !isComposed(code) && !isOfError(code))).toEqual([]);
});

test('the configuration page has every setting', () => {
  const { properties } = JSON.parse(textOf('registry.schema.json'));
  const keys = [...Object.keys(properties), ...Object.keys(properties.limits.properties)];
  expect(keys.filter((key) => !textOf('docs/configuration.md').includes(`| \`${key}\` |`))).toEqual(['$schema']);
});

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const isBroken = (link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(join(REPOSITORY, target))) return true;
    const anchors = () =>
      textOf(target)
        .match(/(?<=^#+ ).*/gm)
        .map((title) =>
          title
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
    return anchor !== undefined && !anchors().includes(anchor);
  };
  expect(
    (
      textOf(page)
        .replace(/^```.*?^```/gms, '')
        .match(/(?<=\]\()(?!https:)[^)]+/g) ?? []
    ).filter(isBroken),
  ).toEqual([]);
});
