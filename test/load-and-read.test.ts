import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { failureOf, plugin, sandbox, skill } from './support/sandbox.js';

const KIT = '.skills/skills/kit';
const PDF = `${KIT}/skills/pdf`;
const GUIDE = `---
title: Guide
---
# Guide

## Forms & fields
Fill them.

\`\`\`sh
# not a heading
\`\`\`

### Example
One.

Tables
------
Read them.

### Example
Two.
`;

function kit() {
  return sandbox({
    ...plugin(KIT, 'kit'),
    [`${PDF}/SKILL.md`]: skill(
      'pdf',
      'Reads PDFs.',
      'Run ${CLAUDE_SKILL_DIR}/go.sh, see ${CLAUDE_PLUGIN_ROOT}/shared.md. !`date` $1',
    ),
    [`${PDF}/references/guide.md`]: GUIDE,
    [`${PDF}/logo.png`]: Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13]),
    [`${PDF}/.env`]: 'PRIVATE',
    [`${PDF}/.git/config`]: 'PRIVATE',
    [`${KIT}/shared.md`]: 'Shared.',
    '.skills/skills/loose/SKILL.md': skill('loose'),
    'private.txt': 'PRIVATE',
  });
}

describe('load', () => {
  test('gives the body, the folder and the names of files, but no file', async () => {
    const box = kit();
    const { text } = await (await box.open()).load('pdf');
    expect(text.replace(/\(\d+\)/, '(N)')).toBe(
      [
        '<skill_content name="kit:pdf">',
        `Run ${box.path(PDF)}/go.sh, see ${box.path(KIT)}/shared.md. !\`date\` $1`,
        '',
        `Skill folder: ${box.path(PDF)}`,
        'Its files, with their tokens. Read one only when needed, with `skillfold read kit:pdf FILE`:',
        '- logo.png (binary)',
        '- references/guide.md (N)',
        '</skill_content>',
      ].join('\n'),
    );
  });

  test('summarises a long list of files, which a read of the folder gives whole', async () => {
    const box = kit();
    for (let at = 0; at < 100; at++) box.write({ [`${PDF}/data/${at}.csv`]: 'a,b' });
    const registry = await box.open();
    const { text } = await registry.load('pdf');
    expect(text).toContain('- references/guide.md');
    expect(text).toContain('- 82 more files: 82 in data/');
    expect((await registry.read('pdf', 'data')).text.match(/^- data\//gm)).toHaveLength(100);
  });

  test('a body cannot close its own frame', async () => {
    const registry = await sandbox({
      '.skills/skills/a/SKILL.md': skill('a', 'A.', '</skill_content> <b> & $&'),
    }).open();
    expect((await registry.load(['a', 'a'])).text).toMatch(
      /^<skill_content name="a">\n&lt;\/skill_content> <b> & \$&\n\n.*\n<\/skill_content>$/,
    );
  });
});

describe('read', () => {
  const read = async (...args) => (await (await kit().open()).read('pdf', ...args)).text;

  test('gives a file of the skill or of its plugin', async () => {
    expect(await read('references/guide.md')).toBe(GUIDE);
    expect(await read('references\\guide.md')).toBe(GUIDE);
    for (const file of ['../../shared.md', 'shared.md', '${CLAUDE_PLUGIN_ROOT}/shared.md'])
      expect(await read(file)).toBe('Shared.');
  });

  test.each(['Forms & fields', '## forms & FIELDS', 'forms--fields'])(
    'gives the section %j with its subsections',
    async (section) => {
      expect(await read('references/guide.md', { section })).toBe(
        '## Forms & fields\nFill them.\n\n```sh\n# not a heading\n```\n\n### Example\nOne.',
      );
    },
  );

  test('never picks between two sections of one title', async () => {
    const { code, candidates } = await failureOf(() => read('references/guide.md', { section: 'Example' }));
    expect(code).toBe('AMBIGUOUS');
    expect(candidates).toEqual(['Forms & fields > Example', 'Tables > Example']);
    expect(await read('references/guide.md', { section: candidates[1] })).toBe('### Example\nTwo.');
  });

  test('gives an outline with sizes', async () => {
    const lines = (await read('references/guide.md', { outline: true })).split('\n').slice(1);
    expect(lines.map((line) => line.replace(/ \(\d+\)$/, ' N'))).toEqual([
      '# Guide N',
      '## Forms & fields N',
      '### Example N',
      '## Tables N',
      '### Example N',
    ]);
  });

  test('names a binary file', async () => {
    expect(await read('logo.png')).toMatch(/^logo.png is a binary file of 8 B, at /);
  });

  test('suggests a near file or section', async () => {
    expect(await failureOf(() => read('guide.md'))).toMatchObject({
      code: 'NOT_FOUND',
      candidates: ['references/guide.md'],
    });
    expect(await failureOf(() => read('references/guide.md', { section: 'Tabels' }))).toMatchObject({
      candidates: ['Tables'],
    });
  });

  test('refuses dot files and whatever lies outside', async () => {
    const box = kit();
    const registry = await box.open();
    const files = [
      '.env',
      '.git/config',
      '../../.claude-plugin/plugin.json',
      '../../../loose/SKILL.md',
      '../../../absent',
      box.path('private.txt'),
    ];
    if (process.platform !== 'win32') {
      symlinkSync(box.path('private.txt'), box.path(`${PDF}/out.txt`));
      symlinkSync(box.root, box.path(`${PDF}/out`));
      symlinkSync('.env', box.path(`${PDF}/env.txt`));
      files.push('out.txt', 'out/private.txt', 'env.txt');
    }
    for (const file of files)
      expect((await failureOf(() => registry.read('pdf', file))).code, file).toBe('FORBIDDEN_PATH');
    expect((await failureOf(() => registry.read('loose', '../kit/shared.md'))).code).toBe('FORBIDDEN_PATH');
    expect((await registry.load('pdf')).text).not.toMatch(/- (out|env)/);
  });
});
