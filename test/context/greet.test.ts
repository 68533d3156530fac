import { chmodSync, cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { commitAll, git } from '../support/git.js';
import { failureOf, hasShared, SHARED, sandbox } from '../support/sandbox.js';

const DEV = '.aios-core/development/agents/dev.md';
const STATE = '.aios/session-state.json';
const COMMANDS = `commands:
  - {name: a, visibility: [full, key], description: Does a, args: '{x}'}
  - {name: b c, visibility: [quick]}`;
const definition = (commands = COMMANDS) => `# dev
\`\`\`yaml
agent: {id: dev, name: Dex}
persona: {role: Builder}
persona_profile:
  greeting_levels: {minimal: Min, named: Named, archetypal: Arch}
  communication: {signature_closing: Bye}
${commands}
dependencies: {tasks: [a.md]}
\`\`\``;
const state = (more) => JSON.stringify({ lastActivity: Date.now(), lastCommands: ['help'], ...more });

/** The limit is raised, since only the tests of it may depend on time. */
function project(files = {}, variables = {}) {
  const box = sandbox({ [DEV]: definition(), 'registry.yaml': 'limits: {greetingMs: 20000}', ...files }, variables);
  return { box, greet: async (options, agent = 'dev') => (await box.open()).greet(agent, options) };
}

test.each([
  ['one-key maps', 'commands:\n  - moor {berth} [side]: Tie up\n  - exit: Leave', '`*moor {berth} [side]`: Tie up'],
  ['a map', 'commands:\n  moor {berth}: Tie up\n  exit: Leave', '`*moor {berth}`: Tie up'],
  ['plain texts', 'commands: [moor, "*exit - Leave"]', '`*exit`: Leave'],
  [
    'compact entries',
    'commands:\n  # Boats\n  - moor {berth}: Tie up: "fast" | slow\n  - exit: Leave',
    '`*moor {berth}`: Tie up: "fast" | slow',
  ],
  ['a broken map', 'commands:\n  moor: Usage: now\n  exit: Leave', '`*moor`: Usage: now'],
  [
    'broken objects',
    'commands:\n  - name: moor\n    visibility:\n      - full\n    description: Use: now\n  # Last\n  - name: exit\n    visibility: [full]\n  - name: no',
    '`*moor`: Use: now',
  ],
  [
    'a mixed list',
    'commands:\n  - name: moor\n    args: {berth}\n    visibility: [full]\n  - exit: Leave',
    '`*moor {berth}`',
  ],
  [
    'valid entries beside a broken one',
    'commands:\n  - moor: |\n      Tie up\n  - exit: Leave: now',
    '`*moor`: Tie up\n',
  ],
  ['bare visibility', 'commands:\n  - {name: moor, visibility: quick}\n  - {name: exit}', '`*moor`\n'],
])('commands as %s', async (_, commands, shown) => {
  const greeting = await project({ [DEV]: definition(commands).replaceAll('\n', '\r\n') }).greet();
  expect(greeting.commands).toEqual(['moor', 'exit']);
  expect(greeting.text).toContain(shown);
});

test('an agent with frontmatter gets the defaults, and at most 12 commands', async () => {
  const names = Array.from({ length: 14 }, (_, at) => `c${at}`);
  const { text, commands } = await project({
    '.claude/agents/x.md': `---\ndescription: Helps.\ncommands: [${names}]\n---\n`,
  }).greet({}, 'x');
  expect(text.split('\n\n').slice(0, 2)).toEqual(['🤖 x ready [⚠️ Ask]', '**Role:** Helps.']);
  expect(commands).toEqual(names.slice(0, 12));
});

test('the sections come in order, under their conditions', async () => {
  const { box, greet } = project({
    [STATE]: state({ workflowActive: 'story_development', lastCommands: ['develop'] }),
  });
  const sections = async (sessionType) =>
    (await greet({ sessionType })).text.split('\n\n').map((section) => /^\W*([\w ]+)/.exec(section)[1].trim());
  expect(await sections('new')).toEqual(['Arch', 'Role', 'Available Commands', 'Type']);
  expect(await sections('workflow')).toEqual(['Arch', 'Next steps', 'Key Commands', 'Type']);
  git(box, 'init');
  expect(await sections('existing')).toEqual(['Arch', 'Project Status', 'Context', 'Quick Commands', 'Type']);
  expect(await sections('workflow')).toEqual(['Arch', 'Project Status', 'Context', 'Key Commands', 'Type']);
  expect(await box.json('greet', 'dev', '--session-type', 'existing')).toMatchObject({
    commands: ['b c'],
    text: expect.stringMatching(/\nBye$/),
  });
});

test.each([
  [state({}), 'existing'],
  [state({ workflowActive: 'x' }), 'workflow'],
  [state({ workflowActive: 'x', lastCommands: [] }), 'new'],
  [state({ lastActivity: Date.now() - 3_700_000 }), 'new'],
  ['{"currentSession":null}', 'new'],
])('state file %#', async (text, expected) => {
  expect((await project({ [STATE]: text }).greet()).sessionType).toBe(expected);
});

test.each([
  [['Hello'], 'existing'],
  [['*review-qa', { content: [{ text: 'now `*develop` 1.1' }] }], 'workflow'],
  [['*develop', '*develop', '*backlog-review'], 'existing'],
  [['**develop** and *review-qa* are words'], 'existing'],
  [['*develop', ...Array(9).fill('chat'), '*review-qa'], 'existing'],
])('conversation %j', async (conversation, expected) => {
  const { box } = project({ 'chat.json': JSON.stringify(conversation) });
  expect((await box.json('greet', 'dev', '--conversation', 'chat.json')).sessionType).toBe(expected);
});

test('recording changes the type and the suggestions, and keeps other keys', async () => {
  const { box, greet } = project({
    [STATE]: '{"mine": 1}',
    'docs/stories/a.md': '**Status:** InProgress',
    '.aios-core/data/workflow-patterns.yaml': `workflows:
  story_development:
    transitions:
      t: {trigger: develop completed, next_steps: [{command: late, priority: 2}, {command: qa, args_template: '\${story_path}', priority: 1}]}`,
  });
  expect((await greet({ record: '*validate-story-draft 1' })).sessionType).toBe('existing');
  expect(await box.json('greet', 'dev', '--record', 'develop')).toMatchObject({
    sessionType: 'workflow',
    text: expect.stringContaining('1. `*qa docs/stories/a.md`\n2. `*late`'),
  });
  expect((await greet({ record: 'review-qa' })).text).not.toContain('Next steps');
  expect(JSON.parse(box.read(STATE))).toMatchObject({ mine: 1, workflowActive: 'story_development' });
  expect((await failureOf(() => greet({ record: ' ' }))).code).toBe('USAGE');
});

test.each([
  ['minimal', 'Min'],
  ['named', 'Named'],
  ['archetypal', 'Arch'],
  ['loud', 'Arch [🟢 Auto]'],
])('preference %s', async (preference, first) => {
  const { greet } = project({
    '.aios-core/core-config.yaml': `agentIdentity: {greeting: {preference: ${preference}}}`,
    '.aios/config.yaml': 'permissions: {mode: auto}',
  });
  expect((await greet()).text.split('\n')[0]).toBe(first);
});

test("an agent's config sections and files are loaded, and lazy ones listed", async () => {
  const { box, greet } = project({
    '.aios-core/core-config.yaml': 'wanted: 1\nother: 2',
    '.aios-core/data/agent-config-requirements.yaml':
      'agents:\n  dev:\n    config_sections: [wanted, absent]\n    files_loaded: [{path: a.md}, {path: b.md, lazy: true}, {path: ../home/c.md}, gone.md]',
    'a.md': 'Eager',
    'b.md': 'Lazy',
    '~/c.md': 'Outside',
  });
  const { config, files, diagnostics } = await greet();
  expect(config).toEqual({ wanted: 1 });
  expect(files.map(({ path, text }) => [path, text])).toEqual([
    ['a.md', 'Eager'],
    ['b.md', null],
  ]);
  expect(diagnostics).toHaveLength(2);
  expect((await box.run('greet', 'dev', '--files')).stdout).toMatch(/- wanted: 1.*Eager.*- b.md \(1\)/s);
});

describe('fallbacks', () => {
  test.each([
    [STATE, { sessionType: 'new' }],
    ['.aios/config.yaml', { text: expect.stringMatching(/^Arch\n/) }],
    ['.aios-core/core-config.yaml', { commands: ['a'] }],
    ['.aios-core/data/workflow-patterns.yaml', { commands: ['a'] }],
    ['.aios-core/data/agent-config-requirements.yaml', { files: [] }],
  ])('a corrupt %s costs only its part', async (file, expected) => {
    const { box, greet } = project({ [file]: '{"a": [' });
    expect(await greet()).toMatchObject({ ...expected, diagnostics: [{ path: box.path(file), severity: 'warning' }] });
  });

  test('recording keeps a corrupt state file', async () => {
    const { box, greet } = project({ [STATE]: '{"half' });
    await greet({ record: 'a' });
    expect(readdirSync(box.path('.aios')).map((name) => box.read(`.aios/${name}`))).toContain('{"half');
  });

  test('a definition that cannot be read gives the simple greeting', async () => {
    const { greet } = project({ 'x.md': Buffer.from([1, 0, 0, 2, 0, 0, 3]) });
    expect(await greet({}, 'x.md')).toMatchObject({
      text: '🤖 x Agent ready\n\nType `*help` to see all commands.',
      commands: [],
    });
  });

  test('without git there is no status section', async () => {
    const { greet } = project({ '.git/HEAD': '' }, { PATH: '/nowhere' });
    expect(await greet()).toMatchObject({
      text: expect.not.stringContaining('Status'),
      diagnostics: [{ message: 'git is not installed' }],
    });
  });

  test.skipIf(process.platform === 'win32')('a git that hangs is given up on', async () => {
    const { box } = project({ 'registry.yaml': '', '.git/HEAD': '', 'bin/git': '#!/bin/sh\nexec /bin/sleep 600' });
    chmodSync(box.path('bin/git'), 0o755);
    box.env.PATH = box.path('bin');
    const { commands, diagnostics } = await box.json('greet', 'dev');
    expect(commands).toEqual(['a']);
    expect(diagnostics.map(({ code }) => code)).toEqual([expect.stringMatching(/slow-context|git-unavailable/)]);
    expect((await box.json('status')).text).toBe('- Git: git did not answer within a second');
  });
});

describe('status', () => {
  test('no commits, changes, a story, a worktree and a detached HEAD', async () => {
    const box = sandbox({
      'docs/stories/1.md': '**Status:** Done\n```\n**Status:** InProgress\n```',
      'docs/stories/x/2.md': '**Story ID:** 2.1\n**Epic:** Berths\n**Status:** 🔄 In Progress',
    });
    const { status } = await box.project();
    expect(await status()).toMatchObject({ git: { configured: false }, story: { id: '2.1', epic: 'Berths' } });
    git(box, 'init', '-b', 'trunk');
    expect(await status()).toMatchObject({ git: { configured: true, branch: 'trunk', type: null }, recentCommits: [] });
    for (const message of ['one', 'two', 'three']) commitAll(box, message);
    git(box, 'remote', 'add', 'origin', 'git@gitlab.example.com:a/github.git');
    git(box, 'worktree', 'add', '../other', '-b', 'side');
    git(box, 'checkout', '--detach');
    box.write(Object.fromEntries([...'bcdefg'].map((name) => [`${name} é.txt`, ''])));
    git(box, 'mv', 'docs/stories/1.md', 'a.md');
    expect(await status()).toMatchObject({
      git: { branch: null, type: 'gitlab' },
      modifiedFiles: ['a.md', 'b é.txt', 'c é.txt', 'd é.txt', 'e é.txt'],
      modifiedFilesTotalCount: 7,
      recentCommits: [expect.stringMatching(/ three$/), expect.stringMatching(/ two$/)],
      worktrees: [{ branch: 'side' }],
    });
  });

  test('it is kept for a minute, or until HEAD or the index moves', async () => {
    const box = sandbox();
    git(box, 'init');
    commitAll(box, 'one');
    const { status } = await box.project();
    const count = async () => (await status()).modifiedFilesTotalCount;
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 10_000 });
    onTestFinished(() => vi.useRealTimers());
    expect(await count()).toBe(0);
    box.write({ a: '' });
    expect(await count()).toBe(0);
    vi.advanceTimersByTime(61_000);
    expect(await count()).toBe(1);
    box.write({ b: '' });
    git(box, 'add', 'a');
    expect(await count()).toBe(2);
    commitAll(box, 'two');
    expect((await status()).recentCommits[0]).toMatch(/two/);
  });

  test.skipIf(process.platform === 'win32')('no story is read through a link out of the project', async () => {
    const box = sandbox({ '~/a.md': '**Status:** InProgress', 'docs/stories/b.md': '' });
    symlinkSync(box.path('~/a.md'), box.path('docs/stories/a.md'));
    expect((await box.json('status')).story).toBe(null);
  });
});

test.each([
  ['new', ['always', 'rare', 'unmarked']],
  ['existing', ['always', 'daily', 'unmarked']],
  ['workflow', ['always', 'unmarked']],
])('in a session of type %s, the commands are %j', async (sessionType, expected) => {
  const commands = `commands:
  - {name: always, visibility: [full, quick, key]}
  - {name: rare, visibility: [full]}
  - {name: daily, visibility: [quick]}
  - unmarked: Has no visibility`;
  expect((await project({ [DEV]: definition(commands) }).greet({ sessionType })).commands).toEqual(expected);
});

test('where no command is marked for the type of session, all are shown', async () => {
  const commands = 'commands:\n  - {name: one, visibility: [full]}\n  - {name: two, visibility: [quick]}';
  const { greet } = project({ [DEV]: definition(commands) });
  expect((await greet({ sessionType: 'workflow' })).commands).toEqual(['one', 'two']);
});

test.skipIf(!hasShared)('real AIOS agents', async () => {
  const box = sandbox();
  cpSync(join(SHARED, 'samples/aios'), box.root, { recursive: true });
  const registry = await box.open();
  const counts = [];
  for (const { name } of registry.list({ kind: 'agent' })) {
    const greetings = await Promise.all(
      ['new', 'existing', 'workflow'].map((sessionType) => registry.greet(name, { sessionType })),
    );
    counts.push(greetings.map(({ commands }) => commands.length).join('/'));
  }
  expect(counts).toEqual(['12/9/9', '12/6/2', '12/8/3', '12/12/4', '12/11/4', '7/4/2', '12/9/7', '12/12/12']);
});

test.each([
  ['## Status\n\nInProgress', '1'],
  ['| Status | 🚧 In-Progress |', '1'],
  ['---\nstatus: draft\n---\n**Story ID:** 1.1 | **Status:** **In Progress**', '1.1'],
  ['## Status\n\nDone\n\nIt was In Progress.', undefined],
])('the story %j', async (text, id) => {
  const box = sandbox({ 'docs/stories/1.md': text, 'docs/stories/0-INDEX.md': '**Status:** InProgress' });
  expect((await (await box.project()).status()).story?.id).toBe(id);
});

test('a command from outside the workflow does not end it', async () => {
  const { greet } = project({ [STATE]: state({ workflowActive: 'story_development', lastCommands: ['develop'] }) });
  expect(await greet({ record: 'help' })).toMatchObject({
    sessionType: 'workflow',
    text: expect.stringContaining('`*review-qa`'),
  });
});
