import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { countTokens as realTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { agent, hasShared, REPOSITORY, SHARED, sandbox, skill } from './support/sandbox.js';

/** The estimate for each text, and its real count, as a file of a skill. */
async function measure(texts) {
  const files = Object.fromEntries(texts.map((text, at) => [`.skills/skills/a/${at}.txt`, text]));
  const registry = await sandbox({ ...files, '.skills/skills/a/SKILL.md': skill('a') }).open();
  const results = [];
  for (const at of texts.keys()) results.push(await registry.read('a', `${at}.txt`));
  return results.map(({ text, tokens }) => ({ tokens, real: realTokens(text) }));
}

const errorOf = ({ tokens, real }) => Math.abs(tokens / real - 1);
const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');
const digest = (at, encoding) => createHash('sha256').update(`test ${at}`).digest(encoding);
const own = (file) => readFileSync(join(REPOSITORY, file), 'utf8');

const SKILL = skill(
  'restoring-backups',
  'Restores a PostgreSQL database from a nightly dump. Use when data was lost, or to refresh staging.',
  `# Restoring backups

## Before you start

- **Never** restore over production without a second person's approval.
- Check that the disk has twice the size of the dump free: \`df -h /var/lib/postgresql\`.

## Steps

1. Find the newest dump that is older than the incident.
2. Restore it into an empty database:

\`\`\`bash
createdb --template=template0 orders_restored
pg_restore --jobs=4 --no-owner --dbname=orders_restored "backups/orders-$DATE.dump"
\`\`\`

3. Compare the row counts with [the last report](references/row-counts.md), and note any table that differs.

| Error | Cause |
|---|---|
| \`role "app" does not exist\` | The dump was restored without \`--no-owner\` |
| \`unsupported version\` | The client is older than the server that made the dump |`,
);

test.each([
  ['prose', 0.05, own('docs/concepts.md')],
  ['code', 0.05, own('src/disclosure/catalog.ts')],
  ['a skill with lists and commands', 0.1, SKILL],
  ['JSON', 0.1, own('package.json')],
  [
    'a table',
    0.1,
    `| Part | Count | Price |\n|---|---:|---:|\n${lines(50, (at) => `| bolt M${at} | ${at * 37} | $${at}.50 |`)}`,
  ],
  ['base64', 0.1, lines(50, (at) => digest(at, 'base64'))],
  ['hex', 0.1, lines(50, (at) => digest(at, 'hex'))],
  ['emoji', 0.25, '✅ Done 🚀🎉 ⚠️ Careful 👩‍💻 🇯🇵 🧪🔥 ❌ 👍🏽 📦 💡'],
  [
    'Chinese',
    0.2,
    '在提交代码之前，请先运行全部测试，并确认没有引入新的警告。如果测试失败，应当先找到根本原因，再动手修改，而不是反复尝试。',
  ],
  [
    'Japanese',
    0.2,
    'コードを提出する前に、すべてのテストを実行し、新しい警告が出ていないことを確認してください。失敗した場合は、まず原因を調べます。',
  ],
  [
    'Korean',
    0.2,
    '코드를 제출하기 전에 모든 테스트를 실행하고 새로운 경고가 없는지 확인하세요. 테스트가 실패하면 먼저 근본 원인을 찾으십시오.',
  ],
  [
    'Russian',
    0.3,
    'Перед отправкой кода запустите все тесты и убедитесь, что новых предупреждений нет. Если тест упал, сначала найдите причину.',
  ],
  [
    'French',
    0.2,
    "Avant de déposer le code, exécutez tous les tests et vérifiez qu'aucun avertissement n'est apparu. En cas d'échec, cherchez d'abord la cause.",
  ],
  [
    'Polish',
    0.2,
    'Przed wysłaniem kodu uruchom wszystkie testy i upewnij się, że nie pojawiły się nowe ostrzeżenia. Jeśli test zawiedzie, znajdź przyczynę.',
  ],
])('estimates %s', async (_, tolerance, text) => {
  expect(errorOf((await measure([text]))[0])).toBeLessThan(tolerance);
});

test.each([...'a=- \n0─哈😀'])('a long run of %j is right to a factor of two', async (character) => {
  const [{ tokens, real }] = await measure([`x${character.repeat(3000)}x`]);
  expect(tokens).toBeGreaterThan(real / 2);
  expect(tokens).toBeLessThan(real * 2);
});

test('no character stops the count', async () => {
  const tail = ' one two three'.repeat(100);
  const starts = fc.sample(fc.string({ unit: 'binary', maxLength: 12 }), { seed: 1, numRuns: 100 });
  const results = await measure(starts.map((start) => start.replaceAll('\0', '') + tail));
  expect(Math.max(...results.map(errorOf))).toBeLessThan(0.2);
});

test('nothing costs nothing', async () => {
  expect(await (await sandbox().open()).catalog()).toMatchObject({ text: '', tokens: 0 });
});

test.skipIf(!hasShared)('is within 4% at the median and 12% at p95 on skills that it was not fitted on', async () => {
  const folder = join(SHARED, 'retrieval/skills');
  const texts = readdirSync(folder).map((name) => readFileSync(join(folder, name, 'SKILL.md'), 'utf8'));
  const errors = (await measure(texts)).map(errorOf).sort((a, b) => a - b);
  expect(errors[Math.floor(errors.length * 0.5)]).toBeLessThan(0.04);
  expect(errors[Math.floor(errors.length * 0.95)]).toBeLessThan(0.12);
});

test("an activation's budget holds in real tokens", async () => {
  const parts = own('docs/concepts.md').split('\n## ');
  const ids = parts.map((_, at) => `part-${at}`);
  const registry = await sandbox({
    ...Object.fromEntries(ids.map((id, at) => [`.skills/skills/${id}/SKILL.md`, skill(id, 'A part.', parts[at])])),
    '.skills/agents/reader.md': agent(`skills: [${ids}]`),
  }).open();
  for (const budget of [300, 600, 1000]) {
    const { text, deferred } = await registry.activate('reader', { budget });
    expect(deferred).not.toEqual([]);
    expect(realTokens(text)).toBeLessThanOrEqual(budget * 1.05);
  }
});
