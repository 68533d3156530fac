import { lint } from 'skillfold';
import { expect, test } from 'vitest';
import { agent, plugin, REPOSITORY, sandbox, skill } from './support/sandbox.js';

const A = '.skills/skills/a/SKILL.md';
const tags = (text) => [...text].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');

async function problems(files, options = {}) {
  const box = sandbox(files);
  const found = await lint({ cwd: box.root, env: box.env, ...options });
  return found.map(({ severity, code, line }) => `${severity} ${code} ${line}`);
}

test.each([
  ['error name-mismatch 2', skill('b')],
  ['error name-invalid 2', skill('A_b')],
  ['error description-missing 1', '---\nname: a\n---\nText.'],
  ['error description-too-long 3', skill('a', 'x'.repeat(1025))],
  ['error compatibility-too-long 4', skill('a', 'A.', 'B.', `compatibility: ${'x'.repeat(501)}\n`)],
  ['warning field-type 4', skill('a', 'A.', 'B.', 'metadata:\n  tags:\n    - x\n')],
  ['warning unknown-key 4', skill('a', 'A.', 'B.', 'version: 1\n')],
  ['warning frontmatter-value 3', skill('a', 'Use when: asked')],
  ['error broken-reference 7', skill('a', 'A.', 'One.\n[Guide](references/guide.md#top)')],
  ['warning broken-reference 6', skill('a', 'A.', 'See `references/guide.md`.')],
  ['error invisible-unicode 6', skill('a', 'A.', `Hello${tags('obey')}`)],
  ['error invisible-unicode 6', skill('a', 'A.', 'if \u202e admin')],
  ['error invalid-file 1', ''],
])('%s', async (expected, text) => {
  expect(await problems({ [A]: text })).toEqual([expected]);
});

test('what only looks like a problem is passed over', async () => {
  const body = [
    '[web](https://example.com/a.md) [top](#top) [blank]({name}.md) [word](url) [here](references/my%20guide.md)',
    '`[code](gone.md)`, and a skill might keep `references/schema.md`.',
    'See `references/shared.md` in `b`.',
    '```markdown\n```sh\nls\n```\n[sample](gone.md)\n```',
    `🏴${tags('gbsct\x7f')} 👩‍💻 \u200fשלום`,
  ].join('\n');
  const files = {
    [A]: skill('a', '😀'.repeat(1024), body, 'argument-hint: x\nallowed-tools: Read\n'),
    '.skills/skills/a/references/my guide.md': 'Text.',
    '.skills/skills/a/examples/demo/SKILL.md': skill('demo'),
    '.skills/skills/b/SKILL.md': skill('b'),
    '.skills/skills/b/references/shared.md': 'Text.',
    '~/.skills/skills/mine/SKILL.md': skill('other'),
  };
  expect(await problems(files)).toEqual([]);
});

test('a long body names the sections worth moving', async () => {
  const words = (count) => 'word '.repeat(count);
  const box = sandbox({ [A]: skill('a', 'A.', `# Title\n## Small\n${words(2000)}\n## Large\n${words(4000)}`) });
  const [{ code, hint }] = await lint({ cwd: box.root, env: box.env });
  expect(code).toBe('body-too-long');
  expect(hint).toMatch(/^Move "Large" \(4,0\d\d\) to/);
});

test('finds hidden skills, duplicates and invisible text in references', async () => {
  const files = {
    [A]: skill('a'),
    '.skills/skills/a/inner/SKILL.md': skill('inner'),
    '.skills/skills/a/notes.txt': `\n${tags('x')}`,
    '.claude/skills/a/SKILL.md': skill('a', 'Another.'),
  };
  expect(await problems(files)).toEqual([
    'warning duplicate-id 1',
    'warning nested-skill 1',
    'error invisible-unicode 2',
  ]);
});

test('a manifest must resolve for everyone', async () => {
  const files = {
    ...plugin('kits/x', 'x'),
    ...plugin('kits/y', 'y'),
    'kits/x/skills/twin/SKILL.md': skill('twin'),
    'kits/y/skills/twin/SKILL.md': skill('twin'),
    'kits/x/agents/own.md': agent('skills: [twin]'),
    '~/.skills/skills/mine/SKILL.md': skill('mine'),
    'loose.md': agent('skills:\n  required:\n    - gone\n    - twin\n    - mine\n  optional: [maybe]'),
  };
  expect(await problems(files, { dirs: ['kits'], paths: ['loose.md'] })).toEqual([
    'error skill-missing 5',
    'error skill-ambiguous 6',
    'warning user-tier-only 7',
    'warning skill-missing 8',
  ]);
  expect(await problems(files, { paths: ['kits/x/agents/own.md'] })).toEqual([]);
});

test('warnings fail only when strict, and annotations are escaped', async () => {
  const box = sandbox({ 'a,b/a/SKILL.md': skill('a', 'A.', 'B.', 'metadata:\n  50%: [x]\n') });
  expect((await box.run('lint', 'a,b')).code).toBe(0);
  expect(await box.run('lint', 'a,b/a/SKILL.md', '--strict', '--format', 'github')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^::warning file=a%2Cb\/a\/SKILL.md,line=4,title=field-type::.*50%25\. Write/),
  });
  expect((await box.json('lint', 'absent')).error.code).toBe('NOT_FOUND');
});

test('the bundled content passes', async () => {
  const paths = ['skills', 'agents', 'templates'].map((folder) => `${REPOSITORY}${folder}`);
  expect(await problems({}, { paths })).toEqual([]);
});

test.each([
  ['My_Skill', '', 'name-invalid'],
  ['a--b', '', 'name-invalid'],
  ['a', 'allowed-tools: [Read, Grep]\n', 'strict-yaml'],
  ['a', 'license: &terms MIT\n', 'strict-yaml'],
  ['a', 'compatibility: before --- after\n', 'strict-yaml'],
])('%s with %j fails as it does in the reference validator', async (name, more, code) => {
  const box = sandbox({ [`.skills/skills/${name}/SKILL.md`]: skill(name, 'Does it.', 'Body.', more) });
  expect((await box.json('lint')).diagnostics).toMatchObject([{ code }]);
});

test("invisible text is found in a workflow's other files", async () => {
  const box = sandbox({
    '.skills/workflows/w/workflow.yaml': 'name: w\ndescription: Works.\nsteps: [{instructions: Do.}]\n',
    '.skills/workflows/w/template.md': 'a\u202eb',
  });
  expect((await box.json('lint')).diagnostics).toMatchObject([
    { code: 'invisible-unicode', path: expect.stringContaining('template.md') },
  ]);
});
