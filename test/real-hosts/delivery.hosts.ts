import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { HOSTS } from './hosts.mjs';
import { HIDDEN, makeLibrary, skillFile } from './library.mjs';
import { hostedProject, REPOSITORY, tokensOf } from './project.mjs';

const OURS = '.skills/skills';
const REQUEST = 'Please calibrate the spectrometer wavelength drift';
const DESCRIPTION = 'Calibrates a spectrometer against wavelength drift, with reference lamps.';
const PROBE = skillFile('spectrometer', DESCRIPTION, 'Warm the lamp for [$ARGUMENTS] first.');
const LINES = Array.from({ length: 2400 }, (_, at) => `Step ${at}: check <a> & "b", é, and more of the same.`);
const FILES = {
  [`${OURS}/spectrometer/SKILL.md`]: PROBE,
  [`${OURS}/spectrometer/references/lamps.md`]: 'Neon has many lines.',
  [`${OURS}/long-read/SKILL.md`]: skillFile('long-read', 'A long one.', LINES.join('\n')),
  [`${OURS}/ship-it/SKILL.md`]: skillFile('ship-it', 'Ships.', 'Ship [$ARGUMENTS] now.', HIDDEN),
  [`${OURS}/ship-long/SKILL.md`]: skillFile(
    'ship-long',
    'Ships.',
    `Ship [$ARGUMENTS] slowly.\n${LINES.join('\n').repeat(2)}`,
    HIDDEN,
  ),
};
const COMPACTS = { used: 990_000 };

function connected(host, files, { onTestFinished }) {
  const project = hostedProject(host, files);
  onTestFinished(project.remove);
  project.skillfold('connect', host);
  return project;
}

/** Gemini shows the project's folders too. */
const withoutTree = ({ text }) => text.replace(/^.*[├└]───.*$/gm, '');
const countOf = (name, text) => text.match(new RegExp(`(?<![\\w/-])${name}(?![\\w/-])`, 'g'))?.length ?? 0;

describe.concurrent.for(Object.keys(HOSTS))('%s', (host) => {
  const native = HOSTS[host].skills;
  let empty: Promise<number> | undefined;
  async function emptyCost() {
    const project = hostedProject(host);
    return project
      .ask(REQUEST)
      .then(([first]) => tokensOf(first))
      .finally(project.remove);
  }
  const addedBy = async (request) => {
    empty ??= emptyCost();
    return tokensOf(request) - (await empty);
  };
  const typed = (words) => (host === 'codex' ? `$${words}` : `/${words}`);

  test.for([native, OURS])(
    'names each of 509 skills in %s once, and suggests, within its cost',
    async (folder, context) => {
      const { expect } = context;
      const { skills, files } = makeLibrary(folder, 508);
      const project = connected(host, { ...files, [`${folder}/spectrometer/SKILL.md`]: PROBE }, context);
      project.write({ [`${folder}/added-later/SKILL.md`]: skillFile('added-later', 'New.', 'New.') });
      const [first] = await project.ask(REQUEST);
      const text = withoutTree(first);
      expect(skills.filter(({ name, isHidden }) => countOf(name, text) !== (isHidden ? 0 : 1))).toEqual([]);
      expect(countOf('added-later', text)).toBe(1);
      expect(text).toContain(DESCRIPTION);
      expect(await addedBy(first)).toBeLessThanOrEqual(host === 'gemini' ? 5000 : 3000);
    },
  );

  test('a small library costs little more than natively', async (context) => {
    const project = hostedProject(host, makeLibrary(native, 14, { hides: false }).files);
    context.onTestFinished(project.remove);
    const [before] = await project.ask('Plan the angular access control');
    project.skillfold('connect', host);
    const [after] = await project.ask('Plan the angular access control');
    context.expect(tokensOf(after) - tokensOf(before)).toBeLessThanOrEqual(400);
  });

  // Codex has no tool for skills: its model reads their files through the shell.
  test.skipIf(host === 'codex')("counts a call of the host's own tool for skills", async (context) => {
    const project = connected(host, { [`${native}/spectrometer/SKILL.md`]: PROBE }, context);
    const tool = { claude: 'Skill', gemini: 'activate_skill' }[host] ?? 'skill';
    const input = { [['claude', 'copilot'].includes(host) ? 'skill' : 'name']: 'spectrometer' };
    await project.ask('Hello', [{ tool, input }], { approves: true });
    const { usage } = JSON.parse(project.skillfold('stats', '--usage', '--json'));
    context.expect(usage.find(({ id }) => id === 'spectrometer').loads).toBe(1);
  });

  test('searches, loads and reads unasked, and gives a long skill whole, as instructions', async (context) => {
    const { expect } = context;
    const project = connected(host, FILES, context);
    const { call } = project;
    const nextPart = (body) => {
      const [, part, parts] = [...JSON.stringify(body).matchAll(/\[Part (\d+) of (\d+)/g)].at(-1) ?? [];
      return Number(part) < Number(parts)
        ? call('load_skill', { name: 'long-read', part: Number(part) + 1 })
        : { text: 'Done.' };
    };
    const requests = await project.ask('Hello', [
      call('search_skills', { query: 'lamp' }),
      call('load_skill', { name: 'spectrometer' }),
      call('read_skill_file', { name: 'spectrometer', path: 'references/lamps.md' }),
      call('load_skill', { name: 'ship-it' }),
      call('read_skill_file', { name: 'ship-it', path: 'SKILL.md' }),
      call('load_skill', { name: 'long-read' }),
      ...Array(10).fill(nextPart),
    ]);
    expect(countOf('spectrometer', requests[1].text)).toBeGreaterThan(countOf('spectrometer', requests[0].text));
    expect(requests[2].text).toContain('Warm the lamp');
    expect(requests[2].text).not.toMatch(/<untrusted_context>\n<skill_content/);
    expect(requests[3].text).toContain('Neon has many lines.');
    expect(requests[5].text).toContain('only the user may start');
    expect(requests[5].text).not.toContain('Ship [');
    // Codex passes a result on as JSON.
    const all = requests
      .map(({ text }) => text)
      .join()
      .replaceAll('\\"', '"');
    const arrived = new Set(all.match(/Step \d+: check <a> & "b", é, and more of the same\./g));
    expect(LINES.filter((line) => !arrived.has(line)).length).toBe(0);
  });

  test('the user starts any skill by name, with arguments', async (context) => {
    const { expect } = context;
    const project = connected(
      host,
      { ...FILES, [`${native}/own-one/SKILL.md`]: skillFile('own-one', 'Own.', 'Own [$ARGUMENTS].', HIDDEN) },
      context,
    );
    const [own] = await project.ask(typed('own-one c d'));
    expect(own.text.match(/Own \[/g)).toHaveLength(1);
    expect(own.text).toMatch(/Own \[c d\]|stands for: c d/);

    project.write({
      [`${OURS}/added-later/SKILL.md`]: skillFile('added-later', 'New.', 'Later [$ARGUMENTS].', HIDDEN),
    });
    const [later] = await project.ask(typed('added-later a b'));
    expect(later.text.match(/Later \[.*?\]/g)).toEqual(['Later [a b]']);
    const long = await project.ask(typed('ship-long v2'), [project.call('load_skill', { name: 'ship-long' })]);
    expect(long.at(-1).text).toContain('Ship [v2] slowly.');
  });

  test('starts one of our agents, with its skills', async (context) => {
    const agent =
      '---\ndescription: Tests optics.\ntools: Read, Grep\nskills: [spectrometer, ship-it]\n---\nYou test optics in ${LAB}.\n';
    const project = connected(host, { ...FILES, '.skills/agents/optician.md': agent }, context);
    if (host === 'gemini') {
      // This stands in for the user's answer to Gemini's question about new agents.
      const optician = createHash('sha256')
        .update(readFileSync(join(project.root, '.gemini/agents/optician.md')))
        .digest('hex');
      project.write({ '.gemini/acknowledgments/agents.json': { [project.root]: { optician } } }, project.home);
    }
    const requests = await project.ask('Hello', project.delegate('optician'));
    context.expect(requests[0].text).toContain('Tests optics.');
    const { text = '' } = requests.find((request) => request.text.includes('You test optics')) ?? {};
    context.expect(text.match(/Warm the lamp|Ship \[/g)).toEqual(['Warm the lamp', 'Ship [']);
  });

  test('after a compaction, tells the model what it had loaded', async (context) => {
    const project = connected(host, FILES, context);
    const load = project.call('load_skill', { name: 'spectrometer' });
    const search = project.call('search_skills', { query: 'nothing' });
    const during = await project.ask('Hello', [load, search, search, { ...search, ...COMPACTS }, search]);
    // These two tell no hook that they have compacted, so the reminder comes with the next prompt.
    const [next] = ['gemini', 'copilot'].includes(host)
      ? await project.ask('Go on', [], { resumes: true })
      : during.slice(-1);
    context.expect(next.text).toContain('loaded earlier in this session: spectrometer');
    context.expect(next.text).toContain('long-read');
  });

  test('works as a dependency of the project, from a sub-folder and in a worktree', async (context) => {
    const project = hostedProject(host, { ...FILES, 'pkg/a/file': '', '.gitignore': 'node_modules\n' });
    context.onTestFinished(project.remove);
    const install = (folder) => {
      mkdirSync(join(folder, 'node_modules'));
      symlinkSync(REPOSITORY, join(folder, 'node_modules/skillfold'));
    };
    rmSync(join(project.bin, 'skillfold'));
    install(project.root);
    project.skillfold('connect', host);
    project.git('add', '.');
    project.git('commit', '-m', 'Connect');
    project.git('worktree', 'add', project.worktree);
    install(project.worktree);
    const worksIn = async (cwd) => {
      const requests = await project.ask(REQUEST, [project.call('load_skill', { name: 'spectrometer' })], { cwd });
      context.expect(withoutTree(requests[0]).match(/long-read|Before you start, decide/g)).toHaveLength(2);
      context.expect(requests[1].text).toContain('Warm the lamp');
    };
    await worksIn(project.worktree);
    // Gemini reads no settings of a project from a sub-folder.
    if (host === 'gemini') project.skillfold('connect', host, '--user');
    await worksIn(join(project.root, 'pkg/a'));
  });

  test('connected for the user and the project, says all once; disconnected, nothing', async (context) => {
    const { expect } = context;
    const { files } = makeLibrary(native, 300);
    const project = hostedProject(host, { ...FILES, ...files });
    context.onTestFinished(project.remove);
    project.git('add', '.');
    project.git('commit', '-m', 'Start');
    const [before] = await project.ask(REQUEST);
    for (const tier of [[], ['--user']]) project.skillfold('connect', host, ...tier);
    const [both] = await project.ask(REQUEST);
    expect(withoutTree(both).match(/long-read|Before you start, decide/g)).toHaveLength(2);
    for (const tier of [[], ['--user']]) project.skillfold('disconnect', host, ...tier);
    const [after] = await project.ask(REQUEST);
    expect(Math.abs(tokensOf(after) - tokensOf(before))).toBeLessThan(100);
    // OpenCode writes to its own files.
    if (host !== 'opencode') expect(project.git('status', '--porcelain', '--ignored')).toBe('');
  });
});

describe.concurrent('one host', () => {
  test("Claude Code keeps a typed skill's allowed-tools and its fork", async (context) => {
    const { expect } = context;
    const project = connected(
      'claude',
      {
        [`${OURS}/stamp/SKILL.md`]: skillFile('stamp', 'Stamps.', 'Stamp.', 'allowed-tools: Bash(node *)\n'),
        [`${OURS}/aside/SKILL.md`]: skillFile(
          'aside',
          'Aside.',
          'Look into [$ARGUMENTS].',
          'context: fork\nagent: Explore\n',
        ),
      },
      context,
    );
    const run = { tool: 'Bash', input: { command: 'node -p 42000+1' } };
    expect((await project.ask('Hello', [run]))[1].text).not.toContain('42001');
    expect((await project.ask('/stamp', [run]))[1].text).toContain('42001');
    const [forked] = await project.ask('/aside the logs');
    expect(forked.text).toContain('Look into [the logs].');
    expect(forked.body.tools.map(({ name }) => name)).not.toContain('Edit');
  });

  test("Claude Code's own agent with only Read is told the file of a long skill, and gets no catalog", async (context) => {
    const agent =
      '---\nname: reader\ndescription: Reads.\ntools: Read, Grep\nskills: [spectrometer, long-read]\n---\nYou only read.\n';
    const project = connected('claude', { ...FILES, '.claude/agents/reader.md': agent }, context);
    const [, { text }] = await project.ask('Hello', project.delegate('reader'));
    context.expect(text).toContain('Warm the lamp');
    context.expect(text).toContain(`read ${join(project.root, OURS, 'long-read/SKILL.md')}`);
    context.expect(text).not.toMatch(/load_skill|writing-skills/);
  });

  test.for(['claude', 'codex', 'gemini', 'copilot'])('%s does not start a workflow unasked', async (host, context) => {
    const project = connected(host, FILES, context);
    await project.ask('Hello', [project.call('start_workflow', { output: 'run.md', track: 'quick' })]);
    context.expect(project.git('status', '--porcelain')).not.toContain('run.md');
  });

  test('Codex learns of the library while its hooks await trust', async (context) => {
    const project = connected('codex', FILES, context);
    const requests = await project.ask('Hello', [project.call('search_skills', { query: 'lamp' })], {
      trustsHooks: false,
    });
    context.expect(requests[0].text).toMatch(/A library of \d+ skills.*search_skills.*load_skill/);
    context.expect(requests[1].text).toContain(DESCRIPTION);
  });

  test("Copilot keeps to its own limit when it starts Claude Code's server and hooks too", async (context) => {
    const project = connected('copilot', FILES, context);
    project.skillfold('connect', 'claude');
    rmSync(join(project.root, '.github/mcp.json'));
    const [first, second] = await project.ask(REQUEST, [project.call('load_skill', { name: 'long-read' })]);
    context.expect(first.text.match(/Before you start, decide/g)).toHaveLength(1);
    context.expect(second.text).toMatch(/Step 100:.*\[Part 1 of/s);
  });
});
