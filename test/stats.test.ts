import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { chromiumPath, launchChromium, NO_CHROMIUM } from '../scripts/chromium.mjs';
import { agent, plugin, sandbox, skill } from './support/sandbox.js';

const MARKUP = '</script><img src=x onerror="document.title=1"> <!-- & $&';
const FILES = {
  ...plugin('.skills/skills/kit', 'kit'),
  '.skills/skills/kit/skills/heavy/SKILL.md': skill('heavy', 'Heavy.', 'word '.repeat(900)),
  '.skills/skills/kit/skills/heavy/references/a.md': 'word '.repeat(2000),
  '.skills/skills/kit/skills/heavy/logo.png': Buffer.from([137, 80, 0, 0, 1, 2]),
  '.skills/skills/marked/SKILL.md': skill('marked', `'${MARKUP}'`, 'word '.repeat(400)),
  '.skills/agents/worker.md': agent('skills: [marked, gone]'),
};

test('the figures are those of the commands that disclose', async () => {
  const registry = await sandbox(FILES).open();
  const { skills, plugins, agents, files, totals } = await registry.stats();
  const [heavy, marked] = [await registry.load('heavy'), await registry.load('marked')];
  const reference = await registry.read('heavy', 'references/a.md');
  expect(skills).toMatchObject([
    { id: 'kit:heavy', l2: heavy.tokens, l3: reference.tokens },
    { l2: marked.tokens, l3: 0 },
  ]);
  expect(plugins.map(({ name }) => name)).toEqual(['kit', null]);
  expect(files).toEqual([{ skill: 'kit:heavy', file: 'references/a.md', tokens: reference.tokens }]);
  const { tokens } = await registry.activate('worker', { allowMissing: true });
  expect(agents).toMatchObject([{ activation: tokens, l2: marked.tokens, missing: ['gone'] }]);
  expect(agents[0].everything).toBe(agents[0].instructions + totals.l2);
});

test('the page works in Chromium: offline, by keyboard, in both themes, with markup as text', async ({ skip }) => {
  if (!chromiumPath) skip(NO_CHROMIUM);
  const box = sandbox(FILES);
  expect((await box.run('stats', '--no-bundled', '--html', 'out/report.html')).code).toBe(0);
  expect(box.read('out/report.html')).not.toContain(box.base);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const events = [];
  page.on('request', (request) => events.push(request.url()));
  page.on('pageerror', (error) => events.push(error));
  const url = pathToFileURL(box.path('out/report.html')).href;
  await page.goto(url);

  expect(await page.locator('tbody small').allTextContents()).toEqual(['Heavy.', MARKUP]);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.locator('.bars li').count()).toBe(1);
  for (const key of ['Tab', 'Tab', 'ArrowRight', 'Enter']) await page.keyboard.press(key);
  expect(await page.locator('#filter').inputValue()).toBe('marked');
  expect(await page.locator('tbody b').allTextContents()).toEqual(['marked']);

  const backgrounds = new Set();
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  expect(backgrounds.size).toBe(2);
  expect(events).toEqual([url]);
});
