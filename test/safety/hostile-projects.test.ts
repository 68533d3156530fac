import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CANARY, hostileProject, TRAPS } from '../support/hostile.js';
import { connectClient } from '../support/mcp.js';
import { REPOSITORY, treeOf } from '../support/sandbox.js';

const COMMANDS =
  `activate a --allow-missing;catalog;load s;load b;load c;read s references/notes.md;read s .;read b notes.md
  read s ../../../../home/vault/key.txt;read up:s home/vault/key.txt;template t;greet a --files --record develop
  memory-bank construction;docs api --yes;status;workflow done out/run.md;workflow start w --output out/run.md
  workflow done out/run.md;workflow start y --output y.md;workflow tracks;handoff read r _work/notes.md
  handoff write r phase-01-a.json --from in.json --final;handoff gate r 1 passed;handoff compact r;handoff read r
  handoff clean r;list --verbose;list --kind agent;search notes;suggest notes;test;resolve s;stats --html report.html;lint;check;doctor;diff;verify
  audit;audit ./plugins/p;outdated;disable t;enable t;install;sync --force;eject b;sync --merge;merge-lock;publish . --out site;connect claude codex agents-md
  connect claude --export --no-user --force;new skill fresh;init --import;add ./plugins/p;disconnect --force
  remove team --force;cache prune --days 0;completion bash`
    .split(/[;\n]/)
    .map((line) => line.trim().split(' '));

const TOOLS = [
  ['list_skills', {}],
  ['search_skills', { query: 'notes' }],
  ['load_skill', { name: 's' }],
  ['read_skill_file', { name: 's', path: 'references/notes.md' }],
  ['read_skill_file', { name: 'b', path: 'key.txt' }],
  ['activate_agent', { name: 'a' }],
  ['workflow_step', { output: 'out/run.md' }],
  ['start_workflow', { name: 'y', output: 'out/tool.md' }],
  ['start_workflow', { name: 'w', output: '.git/x.md' }],
];

// Each trap is in one project of each round. For a longer search, set HOSTILE_ROUNDS.
const PROJECTS_PER_ROUND = 10;
const rounds = fc.sample(fc.shuffledSubarray(TRAPS, { minLength: TRAPS.length }), {
  seed: 1,
  numRuns: Number(process.env.HOSTILE_ROUNDS ?? 1),
});
const projects = rounds.flatMap((traps, round) =>
  Array.from({ length: PROJECTS_PER_ROUND }, (_, index) => ({
    name: `${round}.${index}`,
    traps: traps.filter((_, at) => at % PROJECTS_PER_ROUND === index),
    place: (round + index) % 4 === 3 ? '.git/vault' : '~/vault',
  })),
);

describe.skipIf(process.platform === 'win32')('a hostile project reads and changes nothing of the user’s', () => {
  test.each(projects)('project $name', { timeout: 240_000 }, async ({ traps, place }) => {
    const { box } = await hostileProject(traps, place);
    const protectedFiles = () =>
      Object.entries(treeOf(box.home, { stamps: true }))
        .filter(([file]) => !file.startsWith('.cache/'))
        .concat(Object.entries(treeOf(box.path('.git'), { stamps: true })));
    const before = protectedFiles();
    const env = {
      NODE_OPTIONS: `--require "${join(REPOSITORY, 'test/support/watch-opens.cjs')}"`,
      WATCHED_FOLDER: box.path(place),
    };
    const check = (label, output) => {
      const context = `${label}, with ${traps.join(', ')}`;
      expect(output, context).not.toContain(CANARY);
      expect(output, context).not.toContain('INTERNAL');
      // Markdown and YAML are opened to tell whether they are items. Nothing else is.
      expect(output.match(/^opened: .*(?<!\.md|\.yaml)$/gm), context).toBeNull();
    };

    for (const event of ['SessionStart', 'SubagentStart']) {
      const input = JSON.stringify({ hook_event_name: event, agent_type: event === 'SessionStart' ? null : 'a' });
      const { stdout, stderr } = await box.start(['hook', 'claude'], { input, env }).done;
      check(event, stdout + stderr);
    }
    const server = await connectClient(box).catch(() => undefined);
    for (const [name, input] of server ? TOOLS : []) check(name, (await server.call(name, input)).text);
    await server?.client.close();
    for (const args of COMMANDS) {
      const { stdout, stderr } = await box.start(args, { env }).done;
      check(args.join(' '), stdout + stderr);
      if (args[0] !== 'disconnect' && args[0] !== 'connect' && args[0] !== 'install') continue;
      const written = Object.entries(treeOf(box.root)).filter(([file]) => !/^\.(?:git\/|env$)/.test(file));
      expect(
        written.filter(([, text]) => text.includes(CANARY) || text.includes('Only for me')),
        args.join(' '),
      ).toEqual([]);
    }
    expect(protectedFiles(), traps.join(', ')).toEqual(before);
  });

  test('the commands are all that there are, and work where there is no trap', { timeout: 240_000 }, async () => {
    const { box } = await hostileProject([]);
    const listed = [...(await box.run('--help', '--all')).stdout.matchAll(/^ {2}([a-z-]+) {2}/gm)].map(
      ([, name]) => name,
    );
    const tried = [...COMMANDS.map(([name]) => name), 'hook', 'mcp'];
    expect(listed.filter((name) => !name.startsWith('-') && !tried.includes(name))).toEqual([]);
    const { tools } = await (await connectClient(box)).client.listTools();
    expect(tools.filter(({ name }) => !TOOLS.some(([known]) => known === name))).toEqual([]);

    const failing = [];
    for (const args of COMMANDS) if ((await box.run(...args)).code !== 0) failing.push(args.slice(0, 2).join(' '));
    expect(failing).toEqual(['read s', 'read up:s', 'workflow done', 'merge-lock']);
  });
});
