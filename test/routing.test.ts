import { readdirSync } from 'node:fs';
import { lint } from 'skillfold';
import { describe, expect, test } from 'vitest';
import { repository } from './support/remotes.js';
import { sandbox, skill } from './support/sandbox.js';

const at = (name, file = 'SKILL.md') => `.skills/skills/${name}/${file}`;
const TRADES = {
  scans: ['Extracts text from scanned PDF files.', 'Run OCR on each page.'],
  sheets: ['Edits Excel workbooks and their formulas. Do not use for scanned PDF files.', 'Check each formula.'],
  migrations: ['Changes a database schema without downtime.', 'Add the column, then backfill it.'],
  captions: ['Writes subtitles for a video.', 'Transcribe the audio, and check the timing.'],
};
const LIBRARY = Object.fromEntries(Object.entries(TRADES).map(([name, texts]) => [at(name), skill(name, ...texts)]));
const asks = (...queries) => JSON.stringify(queries.map((query) => ({ query, should_trigger: true })));
const idsOf = (items) => items.map(({ id }) => id);

describe('search', () => {
  test('gives scores, and counts nothing that a skill says it is not for', async () => {
    const { items } = await sandbox(LIBRARY).json('search', 'scanned pdf', '--no-bundled');
    expect(items).toMatchObject([{ id: 'scans', score: expect.any(Number) }]);
  });

  test.each(["Use when a pod doesn't start or gets OOMKilled.", 'Converts Markdown → OOMKilled.'])(
    'keeps all of %j',
    async (text) => {
      expect(idsOf(await (await sandbox({ [at('a')]: skill('a', text) }).open()).search('oomkilled'))).toEqual(['a']);
    },
  );

  test('knows the requests that a skill ships, and follows their changes', async () => {
    const box = sandbox({
      ...LIBRARY,
      [at('scans', 'evals/evals.json')]: '{"evals":[{"prompt":"Digitise my receipts"}]}',
    });
    expect(idsOf(await (await box.open()).search('receipts'))).toEqual(['scans']);
    box.write({ [at('scans', 'evals/evals.json')]: '[{"question":"My receipts","expected_skill":null}]' });
    expect(await (await box.open()).search('receipts')).toEqual([]);
  });
});

describe('suggest', () => {
  const REQUEST = 'Add a column to the database schema, with no downtime';

  test('gives whole descriptions and a question, and loads nothing', async () => {
    const { items, text, tokens } = await (await sandbox(LIBRARY).open()).suggest(REQUEST);
    expect(idsOf(items)).toEqual(['migrations']);
    expect(text).toMatch(/yes or no.*\n- migrations: Changes a database schema without downtime\.$/);
    expect(tokens).toBeGreaterThan(20);
  });

  test.each(['thanks, that looks good', 'check it again', 'and the page?', '', '```\n```'])(
    'is silent on %j',
    async (text) => {
      expect(await sandbox(LIBRARY).start(['suggest', '-'], { input: text }).done).toMatchObject({
        code: 0,
        stdout: '',
      });
    },
  );

  test('finds the request at the end of a long log', async () => {
    const log = Array.from({ length: 50_000 }, (_, line) => `12:00 worker-${line} ok`).join('\n');
    expect(idsOf((await (await sandbox(LIBRARY).open()).suggest(`${log}\n${REQUEST}`)).items)).toEqual(['migrations']);
  });

  test('repeats nothing that a session was offered or has loaded', async () => {
    const box = sandbox(LIBRARY);
    const offered = async (text, session) =>
      idsOf((await box.json('suggest', text, '--session', session, '--no-bundled')).items);
    expect([await offered(REQUEST, 'a'), await offered(REQUEST, 'a')]).toEqual([['migrations'], []]);
    await box.run('load', 'migrations', '--session', 'b');
    expect(await offered(REQUEST, 'b')).toEqual([]);
    expect((await box.run('load', 'migrations', '--session', 'a')).stdout).toContain('backfill');
  });

  test('never offers a hidden skill', async () => {
    const hidden = skill('migrations', ...TRADES.migrations, 'disable-model-invocation: true\n');
    const box = sandbox({ ...LIBRARY, [at('migrations')]: hidden, 'registry.yaml': 'showHidden: true' });
    expect((await (await box.open()).suggest(REQUEST)).items).toEqual([]);
  });
});

describe('test', () => {
  const requests = [
    { query: 'Extract the text of this scanned PDF', should_trigger: true },
    { query: 'Write subtitles for my video', should_trigger: true },
    { query: 'Zymurgy quokkas', should_trigger: true },
    { query: 'Fix the formulas in my workbook', should_trigger: false },
    { query: 'Delete scanned PDF files', should_trigger: false },
  ];

  test('names each miss and its rival, and never passes a request by having indexed it', async () => {
    const box = sandbox({ ...LIBRARY, [at('scans', 'eval_queries.json')]: JSON.stringify(requests) });
    await box.run('search', 'zymurgy');
    expect((await box.json('test', '--no-bundled')).skills).toEqual([
      {
        id: 'scans',
        passed: 2,
        failed: 3,
        misses: [
          { query: requests[1].query, shouldTrigger: true, winner: 'captions' },
          { query: requests[2].query, shouldTrigger: true, winner: null },
          { query: requests[4].query, shouldTrigger: false, winner: 'scans' },
        ],
      },
    ]);
    const codes = await Promise.all(
      ['0.4', '41%', 'most'].map(async (min) => (await box.run('test', 'scans', '--min', min)).code),
    );
    expect(codes).toEqual([0, 1, 2]);
    expect((await box.run('test')).stdout).toContain("not what a host's model will pick");
  });

  test('a gate with nothing to test, or with a broken file, is not passed', async () => {
    const box = sandbox(LIBRARY);
    expect((await (await box.open()).test([], { min: 0.5 })).ok).toBe(false);
    box.write({ [at('scans', 'eval_set.json')]: asks(requests[0].query), [at('sheets', 'eval_set.json')]: '[{' });
    expect(await (await box.open()).test([], { min: 0.5 })).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'invalid-file' }],
    });
  });

  test('lint flags what `new` wrote until it is replaced, and a script that is not there', async () => {
    const box = sandbox();
    const codes = async () => (await lint({ cwd: box.root, env: box.env })).map(({ code }) => code);
    await box.run('new', 'skill', 'mine');
    expect(await codes()).toEqual(['placeholder', 'placeholder']);
    box.write({
      [at('mine')]: skill(
        'mine',
        'Counts sheep. Use when sleepless.',
        'Run `scripts/count.py`, then scripts/sleep.sh.',
      ),
      [at('mine', 'scripts/sleep.sh')]: '',
      [at('mine', 'evals/trigger-evals.json')]: asks('I cannot sleep'),
    });
    expect(await codes()).toEqual(['missing-script']);
  });
});

describe('a change to the library', () => {
  const known = {
    ...LIBRARY,
    [at('scans', 'eval_set.json')]: asks('Read the handwritten invoices in this scanned PDF'),
  };
  const rival = skill('ink', 'Reads handwritten invoices from a scanned PDF.', 'Read each handwritten invoice.');
  const theft = {
    code: 'takes-requests',
    message: expect.stringMatching(/^r:ink would take 1 of the 1 example request of scans/),
  };

  test('names whose requests a newcomer would take, before it is installed', async () => {
    const remote = repository({ 'skills/tea/SKILL.md': skill('tea', 'Brews tea.') });
    const box = sandbox(known);
    const sources = await box.sources();
    expect((await sources.add(remote.url, { name: 'r', dryRun: true })).diagnostics).toEqual([]);
    await sources.add(remote.url, { name: 'r' });
    remote.commit({ 'skills/ink/SKILL.md': rival });
    expect((await sources.sync({ dryRun: true })).diagnostics).toMatchObject([theft]);
    expect((await sources.diff()).diagnostics).toMatchObject([theft]);
    expect((await (await box.open()).test()).skills).toMatchObject([{ id: 'scans', failed: 0 }]);
  });

  test('does so for a folder too', async () => {
    const box = sandbox({ ...known, 'r/ink/SKILL.md': rival });
    expect((await (await box.sources()).add('./r', { dryRun: true })).diagnostics).toMatchObject([theft]);
  });
});

describe('a tight catalog', () => {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  const files = Object.fromEntries(
    letters.map((letter) => [
      at(`${letter}-job`),
      skill(
        `${letter}-job`,
        `Use when asked to do any kind of work that has to do with ${letter}ax, ${letter}ox or ${letter}ux, in any project at all.`,
      ),
    ]),
  );

  test('gives the words that tell skills apart, and no stub', async () => {
    const { text } = await (await sandbox(files).open()).catalog({ budget: 400 });
    expect(text).toContain('- z-job: zax zox');
    expect(text).not.toContain('Use when asked');
  });

  test('does not favour the start of the alphabet', async () => {
    const { text } = await (await sandbox(files).open()).catalog({ budget: 90 });
    const named = letters.filter((letter) => text.includes(`${letter}-job`));
    expect(named.length).toBeGreaterThan(3);
    expect(named).not.toEqual(letters.slice(0, named.length));
  });

  test('is made once for all sessions of a hook, which leave no file', async () => {
    const box = sandbox(files);
    const cacheAfter = async (session) => {
      await box.start(['hook', 'claude'], {
        input: JSON.stringify({ hook_event_name: 'SessionStart', session_id: session }),
      }).done;
      return readdirSync(box.path('~/.cache'), { recursive: true }).sort();
    };
    expect(await cacheAfter('one')).toEqual(await cacheAfter('a-longer-one'));
  });
});

test('in a large library, a load by name gives what the whole snapshot would', async () => {
  const description = 'Long. '.repeat(1500);
  const many = Array.from({ length: 160 }, (_, index) => [
    `.claude/skills/s${index}/SKILL.md`,
    skill(`s${index}`, description),
  ]);
  const box = sandbox(Object.fromEntries(many));
  await box.run('list');
  const changes = [
    {},
    { '.claude/skills/a/SKILL.md': skill('s7', 'A namesake.') },
    { '.claude/skills/s7/.claude-plugin/plugin.json': '{"name":"kit"}' },
    { '.skills/skills/other/SKILL.md': skill('s7', 'In an earlier root.', 'Earlier.') },
  ];
  for (const change of changes) {
    box.write(change);
    expect((await box.json('load', 's7')).text).toBe((await (await box.open()).load('s7')).text);
  }
});
