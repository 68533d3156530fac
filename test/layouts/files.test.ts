import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect, publish } from 'skillfold';
import { describe, expect, test } from 'vitest';
import { added, at, CLAUDE, lay, link, originOf, repositoryOf } from '../support/layouts.js';
import { git, serve } from '../support/remotes.js';
import { failureOf, sandbox, skill, treeOf } from '../support/sandbox.js';

const hasLinks = process.platform !== 'win32';
const where = (box) => ({ cwd: box.root, env: box.env, bundled: false });

const LFS = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`;

test.runIf(hasLinks)('what cannot be installed costs only itself, and is named', async () => {
  const strays = {
    'skills/tea/venv': link('/opt/venv'),
    'skills/tea/gone.md': link('missing.md'),
    'skills/tea/photo.png': LFS,
    'skills/tea/.env': 'KEY=1',
    'skills/mine': link('../../mine'),
  };
  const remote = repositoryOf({ ...at('skills/tea'), ...strays });
  git(remote.folder, 'update-index', '--add', '--cacheinfo', `160000,${'2'.repeat(40)},skills/nested`);
  git(remote.folder, 'commit', '-m', 'Nest');
  const box = sandbox();
  const { code, stderr } = await box.run('add', remote.url, '--name', 'src');
  expect(code).toBe(0);
  expect(Object.keys(treeOf(box.path('.skills/sources/src')))).toEqual(['skills/tea/SKILL.md']);
  for (const path of [...Object.keys(strays), 'skills/nested']) expect(stderr).toContain(`${path} was left out`);
});

test('in a folder, an empty submodule and an LFS pointer are named', async () => {
  const box = sandbox({
    'lib/.git/HEAD': '',
    'lib/.gitmodules': '[submodule "x"]\r\n\tpath = skills/x\r\n',
    ...at('lib/skills/tea'),
    'lib/skills/tea/photo.png': LFS,
  });
  const registry = await box.open({ dirs: ['lib'] });
  expect(registry.diagnostics).toMatchObject([{ code: 'submodule', path: box.path('lib/skills/x') }]);
  expect((await registry.load('tea')).text).toContain('photo.png (in Git LFS, not fetched)');
});

test('committed dot files are installed, read, exported and published; secrets and ignored ones are named', async () => {
  const { registry } = await added({ ...at('skills/tea'), 'skills/tea/.tools/pot.json': '{}' });
  expect((await registry.read('tea', '.tools/pot.json')).text).toBe('{}');

  const own = {
    '.eslintrc': 'kept',
    '.env.example': 'kept',
    '.env.local': 'PRIVATE',
    '.api-token': 'PRIVATE',
    '.scratch': 'PRIVATE',
  };
  const box = sandbox({ '.git/HEAD': '', '.gitignore': '.scratch\n', ...at('.skills/skills/tea') });
  lay(box.path('.skills/skills/tea'), own);
  expect((await failureOf(async () => (await box.open()).read('tea', '.scratch'))).code).toBe('FORBIDDEN_PATH');
  const { diagnostics } = await connect(['claude'], { ...where(box), export: true });
  const kept = ['.env.example', '.eslintrc', 'SKILL.md'];
  expect(Object.keys(treeOf(box.path('.claude/skills/tea'))).filter((file) => !file.includes('export'))).toEqual(kept);
  expect(diagnostics).toMatchObject([{ message: 'was copied without .api-token, .env.local, .scratch' }]);

  await publish('.skills', { ...where(box), out: 'site' });
  const reader = sandbox();
  await (await reader.sources()).add((await served(box.path('site'))).url, { name: 'src' });
  expect(Object.keys(treeOf(reader.path('.skills/sources/src/skills/tea')))).toEqual(kept);
});

function served(folder) {
  return serve(
    Object.fromEntries(Object.keys(treeOf(folder)).map((file) => [`/${file}`, readFileSync(join(folder, file))])),
  );
}

test.each([
  ['[x](<../../shared/tea time.md>)', 'shared/tea time.md', '../../shared/tea time.md'],
  ['[x](../../shared/th%C3%A9.md#top)', 'shared/thé.md', '../../shared/th%C3%A9.md'],
  ['见 `../../共享/茶.md`。', '共享/茶.md', '../../共享/茶.md'],
  ['Follow shared/rules.md.', 'shared/rules.md', 'shared/rules.md'],
  ['[x](/shared/rules.md)', 'shared/rules.md', '/shared/rules.md'],
  ['Run {baseDir}/../../bin/pour.sh', 'bin/pour.sh', '{baseDir}/../../bin/pour.sh'],
  ['See references/more.md', 'shared/deep.md', '../../shared/deep.md'],
])('what %j points at is installed and can be read', async (text, file, asked) => {
  const { registry, files } = await added({
    'skills/tea/SKILL.md': skill('tea', 'Tea.', text),
    'skills/tea/references/more.md': '[x](../../../shared/deep.md)',
    [file]: 'Shared.',
    'shared/unused.md': '',
  });
  expect((await registry.read('tea', asked)).text).toBe('Shared.');
  expect(files).not.toContain('shared/unused.md');
});

test('placeholders of every host are filled, but not a script’s own', async () => {
  const body = '{baseDir} | ${CLAUDE_PROJECT_DIR} | ${CLAUDE_SESSION_ID} | ${CLAUDE_PLUGIN_DATA} | ${baseDir}';
  const box = sandbox({
    '.skills/skills/tea/SKILL.md': skill('tea', 'Tea.', body),
    [`.skills/skills/tea/${CLAUDE}`]: '{"name":"kit"}',
  });
  const filled = [box.path('.skills/skills/tea'), box.root, 's1', box.path('~/.skills/data/kit'), '${baseDir}'];
  expect((await box.run('load', 'tea', '--session', 's1')).stdout).toContain(filled.join(' | '));
});

describe('a copy under a flat name', () => {
  test('keeps a name in any script in an export, and a lasting one on a site', async () => {
    const box = sandbox({ ...at('.skills/skills/чай'), ...at('.skills/skills/茶') });
    await connect(['claude'], { ...where(box), export: true });
    expect(readdirSync(box.path('.claude/skills')).sort()).toEqual(['.skillfold-export.json', 'чай', '茶']);

    const before = (await publish('.skills', { ...where(box), out: 'site' })).items;
    box.write(at('.skills/skills/τσάι'));
    expect((await publish('.skills', { ...where(box), out: 'site' })).items).toEqual(expect.arrayContaining(before));
    const reader = sandbox();
    await (await reader.sources()).add((await served(box.path('site'))).url, { only: ['茶'] });
    expect(await originOf(await reader.open(), '茶')).toBe('.skills/skills/茶');
  });

  test('stays with its skill when a namesake arrives', async () => {
    const { box } = await added(at('skills/tea'));
    await connect(['claude'], { ...where(box), export: true });
    box.write(at('.skills/skills/tea'));
    await connect(['claude'], { ...where(box), export: true });
    expect(box.read('.claude/skills/tea/SKILL.md')).toContain('From skills/tea.');
  });

  test.each([
    ['name:\n  tea\ndescription: Hot.', 'name:\n  tea\ndescription: Hot.'],
    ['name: tea Time # old\ndescription: Hot. # kept', 'name: tea'],
    ['description: Hot.\n# kept', 'description: Hot.\n# kept\nname: tea'],
    ['{name: Tea, description: Hot.}', 'name: tea\ndescription: Hot.'],
  ])('has valid frontmatter for %j', async (written, expected) => {
    const box = sandbox({ '.skills/skills/tea/SKILL.md': `---\n${written}\n---\nBody.\n` });
    await connect(['claude'], { ...where(box), export: true });
    expect(box.read('.claude/skills/tea/SKILL.md')).toContain(`---\n${expected}\n`);
  });
});
