import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasShared, SHARED, sandbox, skill } from './support/sandbox.js';

const FILE = '.skills/skills/folder/SKILL.md';

async function readSkill(content, file = FILE) {
  const registry = await sandbox({ [file]: content }).open();
  const [item] = registry.list();
  const text = item && (await registry.load(item.id)).text;
  const body = text?.slice(text.indexOf('\n') + 1, text.lastIndexOf('\n\nSkill folder:'));
  return { item, body, diagnostics: registry.diagnostics };
}

const fenced = (keys) => `---\n${keys}\n---\n\nBody.\n`;
const described = (value) => fenced(`name: tool\ndescription:${value}\nlicense: MIT`);
const KEYS = 'name: tool\ndescription: Café “menus”.';
const CLEAN = fenced(KEYS);

describe('a file reads the same as a clean one when saved', () => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  test.each([
    ['with a byte order mark', `\ufeff${CLEAN}`, 'encoding'],
    ['as UTF-16 LE', utf16(`\ufeff${CLEAN}`), 'encoding'],
    ['as UTF-16 BE', utf16(`\ufeff${CLEAN}`).swap16(), 'encoding'],
    ['as UTF-16 with no mark', utf16(CLEAN), 'encoding'],
    ['as Windows-1252', Buffer.from(CLEAN.replace('“', '\x93').replace('”', '\x94'), 'latin1'), 'encoding'],
    [
      'as UTF-8 with legacy bytes pasted in',
      Buffer.from(CLEAN.replace('é', 'Ã©').replace('“', '\x93').replace('”', '\x94'), 'latin1'),
      'encoding',
    ],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n'), undefined],
    ['with CR', CLEAN.replaceAll('\n', '\r'), undefined],
    ['with spaces after the fences', CLEAN.replaceAll('---', '---  '), undefined],
    ['with blank lines first', `\n \n${CLEAN}`, 'frontmatter-fence'],
    ['without the opening fence', `${KEYS}\n---\n\nBody.\n`, 'frontmatter-fence'],
    ['without the closing fence', `---\n${KEYS}\n\nBody.\n`, 'frontmatter-fence'],
    ['without either fence', `${KEYS}\n\nBody.\n`, 'frontmatter-fence'],
    ['with long fences', CLEAN.replaceAll('---', '-----'), 'frontmatter-fence'],
    ['with dashes for fences', CLEAN.replaceAll('---', '—'), 'frontmatter-fence'],
    ['closed by dots', `---\n${KEYS}\n...\nBody.\n`, 'frontmatter-fence'],
    ['closed by an indented fence', `---\n${KEYS}\n  ---\nBody.\n`, 'frontmatter-fence'],
    ['with the body on the closing fence', `---\n${KEYS}\n--- Body.\n`, 'frontmatter-fence'],
    ['inside a code fence', `\`\`\`markdown\n${CLEAN}\`\`\`\n`, 'frontmatter-fence'],
    ['with a doubled fence', `---\n${CLEAN}`, 'frontmatter-fence'],
    ['with a key on the opening fence', CLEAN.replace('\n', ''), 'frontmatter-fence'],
    ['with short fences', CLEAN.replaceAll('---', '--'), 'frontmatter-fence'],
    ['with UTF-16 appended', Buffer.concat([Buffer.from(`---\n${KEYS}\n---\n`), utf16('Body.\r\n')]), undefined],
    ['with an empty repeat of a key', fenced(`${KEYS}\ndescription: ""`), 'frontmatter-duplicate'],
    ['with capitalised keys of its own', fenced(`${KEYS}\nCreated: 2024-01-01\nAllowed Tools: Read`), undefined],
    ['with a comment last', fenced(`${KEYS}\n\n# model: fast\n`), undefined],
    ['with every key indented', fenced(KEYS.replace(/^/gm, '  ')), undefined],
    ['with one key indented', fenced(KEYS.replace('\n', '\n ')), 'frontmatter-key'],
    [
      'with capitals in keys',
      fenced(KEYS.replace('name', 'Name').replace('description', 'DESCRIPTION')),
      'frontmatter-key',
    ],
    ['with no space after colons', fenced(KEYS.replaceAll(': ', ':')), 'frontmatter-key'],
    ['with full-width colons', fenced(KEYS.replaceAll(': ', '：')), 'frontmatter-key'],
    ['with no-break spaces', fenced(KEYS.replaceAll(': ', ':\u00a0')), 'frontmatter-key'],
    ['with tabs for indents', fenced(`${KEYS}\nmetadata:\n\tauthor: team`), 'frontmatter-value'],
    ['with one bad key', fenced(`globs: **/*.ts\n${KEYS}\nargument-hint: [a] [b]`), 'frontmatter-value'],
    ['with a repeated key', fenced(`description: Old.\n${KEYS}`), 'frontmatter-duplicate'],
    ['with comments', fenced(`# One\nname: tool # two\n\n# Three\ndescription: Café “menus”.\n# Four`), undefined],
    ['as JSON', fenced('{\n  "name": "tool",\n  "description": "Café “menus”."\n}'), undefined],
  ])('%s', async (_, content, code) => {
    const { item, body, diagnostics } = await readSkill(content);
    expect(item.name).toBe('tool');
    expect(item.description).toBe('Café “menus”.');
    expect(body).toBe('Body.');
    expect(diagnostics[0]?.code).toBe(code);
    for (const diagnostic of diagnostics)
      expect(diagnostic).toMatchObject({ path: item.path, line: expect.any(Number) });
  });
});

test.each([
  [' Use when: a build fails: any build', 'Use when: a build fails: any build'],
  [' Fixes issue #12 in C# code', 'Fixes issue #12 in C# code'],
  [' #general is where it posts', '#general is where it posts'],
  [' Triggers:\n  - red builds\n  - slow builds', 'Triggers: - red builds - slow builds'],
  ['\n  Use when: tests flake', 'Use when: tests flake'],
  ['\n  - One thing.\n  - Another.', 'One thing. Another.'],
  [' First line\nsecond line, unindented', 'First line second line, unindented'],
  [' Plans.\nUse when: asked', 'Plans. Use when: asked'],
  [' One.\n\nTwo.', 'One. Two.'],
  [
    ' Helps.\n<example>\nContext: x\nuser: "hi"\nname: y\n</example>',
    'Helps. <example> Context: x user: "hi" name: y </example>',
  ],
  [' "Quoted" # a comment', 'Quoted'],
  [' "Say "undo" to go back"', 'Say "undo" to go back'],
  [' "Ready" or "set"', '"Ready" or "set"'],
  [" 'Reads the user's files'", "Reads the user's files"],
  [' "Never closed', 'Never closed'],
  [' "Opens C:\\new\\table"', 'Opens C:\\new\\table'],
  [' "Matches \\d+ digits"', 'Matches \\d+ digits'],
  [' "Runs .\\tools\\build.ps1"', 'Runs .\\tools\\build.ps1'],
  [' Runs with\n--force set.', 'Runs with --force set.'],
  [' Waits\n...\nand goes on.', 'Waits ... and goes on.'],
  [' Runs:\n\n```\nmake\n```', 'Runs: ``` make ```'],
  [' Tracks issue\n  # 42', 'Tracks issue # 42'],
  [' Writes a\n  name: field and a\n  description: too', 'Writes a name: field and a description: too'],
  [' |\n  One.\n\nUse when: two', 'One. Use when: two'],
  [' [Beta] Does things', '[Beta] Does things'],
  [' [TODO: fill in]', '[TODO: fill in]'],
  [' **Bold** start', '**Bold** start'],
  [' @mentions people', '@mentions people'],
  [' &more than that', '&more than that'],
  [' !important rules', '!important rules'],
  [' {{name}} is kept', '{{name}} is kept'],
  [' |\n  Above\n  ---\n  below: #1', 'Above --- below: #1'],
  [' >\nnot indented\nat all', 'not indented at all'],
  [' 1.10', '1.10'],
  [' 2026-01-02', '2026-01-02'],
  ['', 'Body.'],
  [' null', 'Body.'],
])('description:%j', async (value, expected) => {
  const { item, body } = await readSkill(described(value));
  expect(item.name).toBe('tool');
  expect(item.description).toEqual(expected);
  expect(body).toBe('Body.');
});

test.each([
  ['2048', '2048'],
  ['007', '007'],
  ['1e3', '1e3'],
  ['2026-01-02', '2026-01-02'],
  ['true', 'true'],
  ['数据分析', '数据分析'],
  ['1.10', 'folder'],
  ['My Tool', 'folder'],
  ['kit:tool', 'folder'],
  ['../tool', 'folder'],
  ['a'.repeat(65), 'folder'],
  ['[a, b]', 'folder'],
  ['', 'folder'],
])('name: %s gives %s', async (written, name) => {
  expect((await readSkill(skill(written, 'Does it.'))).item.name).toBe(name);
});

test('a repair names its line', async () => {
  const { diagnostics } = await readSkill(`\n${fenced('name: tool\nlicense: MIT\ndescription: Use when: x')}`);
  expect(diagnostics.map(({ code, line }) => [code, line])).toEqual([
    ['frontmatter-fence', 2],
    ['frontmatter-value', 5],
  ]);
});

test('text above the frontmatter is kept in the body', async () => {
  const { item, body } = await readSkill(`<!-- Licence -->\n# Title\n${CLEAN}`);
  expect(item.name).toBe('tool');
  expect(body).toBe('<!-- Licence -->\n# Title\n\nBody.');
});

test.each([
  '# Steps\n\n- one\n- two',
  '# Title\n\nusage: run it\n\nText.',
  '# Title\n\n---\n\nText.',
  '## Use\n\nText.\n\n---\n\nMore.',
])('a missing fence loses nothing of the body %j', async (text) => {
  expect((await readSkill(`---\n${KEYS}\ntags:\n- a\n\n${text}\n`)).body).toBe(text);
});

test('paragraphs of a description stay in it, up to the fence', async () => {
  const { item, body } = await readSkill('---\nname: tool\ndescription: First.\n\nSecond.\n\n---\nBody.');
  expect(item.description).toBe('First. Second.');
  expect(body).toBe('Body.');
});

test('Windows-1252 that happens to be valid UTF-8 in places is still Windows-1252', async () => {
  const { item } = await readSkill(Buffer.from(skill('tool', 'Say \x93CAFÉ\x94'), 'latin1'));
  expect(item.description).toBe('Say “CAFÉ”');
});

test('frontmatter that a document goes on to show is only an example', async () => {
  expect((await readSkill(`# Title\n\nExplains skills.\n\nWrite this:\n\n${CLEAN}`)).item.name).toBe('folder');
});

test('a rule in the body does not stand in for a missing fence', async () => {
  const { item, body } = await readSkill(`---\n${KEYS}\n\n# Title\n\nNote: first.\n\n---\n\nSecond.\n`);
  expect(item.description).toBe('Café “menus”.');
  expect(body).toBe('# Title\n\nNote: first.\n\n---\n\nSecond.');
});

test('frontmatter shown in a code block is only an example', async () => {
  const { item } = await readSkill(`# Title\n\nExplains skills.\n\n\`\`\`\n${CLEAN}\`\`\`\n`);
  expect(item.name).toBe('folder');
  expect(item.description).toBe('Explains skills.');
});

test('skill.md is a skill in any letter case', async () => {
  const { item, diagnostics } = await readSkill(CLEAN, '.skills/skills/folder/Skill.MD');
  expect(item.name).toBe('tool');
  expect(diagnostics[0].code).toBe('skill-file-case');
});

test.each(['---js', '---javascript', '---JS', '--- js', '\ufeff---js', '---\n---js'])(
  '%j is never executed',
  async (fence) => {
    const { item } = await readSkill(`${fence}\n{ name: (globalThis.executed = 'ran') }\n---\nBody.\n`);
    expect(globalThis.executed).toBeUndefined();
    expect(item.name).toBe('folder');
  },
);

test('the same bad YAML reads the same twice', async () => {
  const text = '---\ndescription: Use when: twice\n---\nBody.\n';
  const registry = await sandbox({ '.skills/skills/a/SKILL.md': text, '.skills/skills/b/SKILL.md': text }).open();
  expect(registry.list().map(({ description }) => description)).toEqual(['Use when: twice', 'Use when: twice']);
});

describe('a file that cannot be a skill is skipped, with the cause', () => {
  const bomb = [...'abcdefgh'].map(
    (key, at, keys) => `${key}: &${key} [${Array(9).fill(at ? `*${keys[at - 1]}` : 'x')}]`,
  );
  test.each([
    ['empty', '', /empty/],
    ['blank', ' \n\n', /empty/],
    ['binary', Buffer.from([0x50, 0x4b, 3, 4, 0, 0, 1]), /binary/],
    ['too large', skill('tool', 'Big.', 'x'.repeat(2 ** 21)), /2 MiB \(limits.itemBytes\)/],
    ['too much frontmatter', skill('tool', 'x'.repeat(2 ** 16)), /64 KiB \(limits.frontmatterBytes\)/],
    ['aliases that multiply', fenced([KEYS, ...bomb].join('\n')), /limits.aliases/],
    ['a circular alias', fenced(`${KEYS}\nloop: &a [*a]`), /limits.aliases/],
    ['too many aliases', fenced(`${KEYS}\na: &a x\nb: [${Array(101).fill('*a')}]`), /limits.aliases/],
  ])('%s', async (_, content, cause) => {
    const { item, diagnostics } = await readSkill(content);
    expect(item).toBeUndefined();
    expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringMatching(cause) }]);
  });
});

test('a limit can be raised', async () => {
  const box = sandbox({ [FILE]: skill('tool', 'Big.', 'x'.repeat(2 ** 21)) });
  expect(await box.ids()).toEqual([]);
  box.write({ 'registry.yaml': 'limits:\n  itemBytes: 3 MiB\n' });
  expect(await box.ids()).toEqual(['tool']);
});

describe('for any input', () => {
  const MARKS = [':', ': ', ' #', '"', "'", '[', ']', '{', '}', '*', '&', '!', '|', '>', '\\', '`', '---', '%', ','];
  const readAll = async (contents) => {
    const box = sandbox(Object.fromEntries(contents.map((content, at) => [`.skills/skills/s${at}/SKILL.md`, content])));
    return box.open();
  };

  test('a description typed on one line is never cut', async () => {
    const sentence = fc
      .array(fc.constantFrom(...MARKS, ' ', 'word', 'é'), { maxLength: 12 })
      .map((parts) => `Do${parts.join('')}`);
    const sentences = fc.sample(sentence, 400);
    const registry = await readAll(sentences.map((text, at) => skill(`s${at}`, text)));
    expect(sentences.map((_, at) => registry.resolve(`s${at}`).item.description)).toEqual(
      sentences.map((text) => text.replace(/ +/g, ' ').trim()),
    );
  });

  test('a file is listed and loads, or is reported', async () => {
    const piece = fc.constantFrom(
      ...MARKS,
      '\n',
      '\n',
      '\n---\n',
      '\t',
      '  ',
      '- ',
      'description:',
      'tags:',
      'x',
      '<a>',
      '</a>',
      '```',
    );
    const contents = fc.sample(
      fc.array(piece, { maxLength: 30, size: 'max' }).map((parts) => `---\n${parts.join('')}`),
      600,
    );
    const registry = await readAll(contents);
    const skipped = registry.diagnostics.filter(({ severity }) => severity === 'error');
    expect(registry.list().length + skipped.length).toBe(contents.length);
    expect((await registry.load(registry.list().map(({ id }) => id))).tokens).toBeGreaterThan(0);
  });
});

test.each([
  ['has escaped quotes', ' "Answers \\"why\\" first"', 'Answers "why" first'],
  ['starts with a backtick', ' `make` wrapper', '`make` wrapper'],
  ['is a folded block', ' >-\n  Sorts mail\n  by sender.', 'Sorts mail by sender.'],
  ['is quoted, and wraps with no indent', ' "Sorts mail\nby sender."', 'Sorts mail by sender.'],
  ['holds three dashes', ' Sorts mail --- by sender', 'Sorts mail --- by sender'],
  ['is past 1,024 characters', ` ${'Sorts mail. '.repeat(100)}Done.`, `${'Sorts mail. '.repeat(100)}Done.`],
])('a description that %s is read whole', async (_, value, expected) => {
  expect((await readSkill(described(value))).item.description).toBe(expected);
});

test.each([
  ['no name', fenced('description: Sorts mail.'), { name: 'folder', description: 'Sorts mail.' }],
  ['no description', fenced('name: tool'), { name: 'tool', description: 'Body.' }],
  ['no frontmatter', '# Mail\n\nSorts mail.\n', { name: 'folder', description: 'Sorts mail.' }],
])('a skill with %s is described by its folder and its text', async (_, content, expected) => {
  expect((await readSkill(content)).item).toMatchObject(expected);
});

test('an empty file is skipped with an error', async () => {
  const { item, diagnostics } = await readSkill('');
  expect(item).toBeUndefined();
  expect(diagnostics).toMatchObject([{ severity: 'error' }]);
});

describe.skipIf(!hasShared)('real cases', () => {
  const cases = hasShared ? JSON.parse(readFileSync(join(SHARED, 'cases/frontmatter.json'), 'utf8')) : [];
  const ENCODERS = {
    'utf8-bom': (text) => `\ufeff${text}`,
    'utf16le-bom': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    latin1: (text) => Buffer.from(text, 'latin1'),
  };
  test.each(cases)('$id', async ({ dir, file, text, encoding, expect: expected }) => {
    const { item, body } = await readSkill(ENCODERS[encoding]?.(text) ?? text, `.skills/skills/${dir}/${file}`);
    if (expected.skipped) return expect(item).toBeUndefined();
    expect(item).toMatchObject({ name: expected.name, description: expected.description });
    expect(body).toContain(expected.bodyIncludes);
  });
});
