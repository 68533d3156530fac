import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chromiumPath, launchChromium } from '../scripts/chromium.mjs';
import { agent, plugin, sandbox, skill } from './support/sandbox.js';

const MARKUP = '</script><img src=x onerror="document.title=1"> <!-- & $&';
const LONG = `${'It has a lot to say. '.repeat(20)}Zeppelins too.`;
const FILES = {
  ...plugin('.skills/skills/kit', 'kit'),
  '.skills/skills/kit/skills/heavy/SKILL.md': skill(
    'heavy',
    `Tidy. ${LONG}`,
    'word '.repeat(900),
    'allowed-tools: Bash(*)\n',
  ),
  '.skills/skills/kit/skills/tidy/SKILL.md': skill('tidy', 'Small.', 'other '.repeat(100)),
  '.skills/skills/kit/skills/tidy/a.md': 'word '.repeat(2000),
  '.skills/skills/marked/SKILL.md': skill('marked', `'${MARKUP}'`, 'more '.repeat(400)),
  '.skills/skills/empty/SKILL.md': '',
  '~/.skills/skills/marked/SKILL.md': skill('marked'),
  '.skills/agents/worker.md': agent('skills: {required: [tidy, heavy, gone], optional: [marked]}'),
};

describe.skipIf(!chromiumPath)('the report in Chromium', () => {
  let browser: Awaited<ReturnType<typeof launchChromium>>;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  async function open(files, width = 1200, before = []) {
    const box = sandbox(files);
    if (before.length > 0) await box.run(...before);
    const stats = await box.json('stats', '--no-bundled', '--html', 'out/report.html');
    expect(box.read('out/report.html')).not.toContain(box.base);
    const page = await browser.newPage({ viewport: { width, height: 800 } });
    const events = [];
    page.on('request', (request) => events.push(request.url()));
    page.on('pageerror', (error) => events.push(error));
    const url = pathToFileURL(box.path('out/report.html')).href;
    await page.goto(url);
    const texts = (selector) => page.locator(selector).allTextContents();
    return { page, url, stats, events, texts, names: () => texts('tbody b') };
  }

  test('works offline, by keyboard and in both themes, with markup as text', async () => {
    const { page, url, stats, events, texts } = await open(FILES);
    expect([await texts('.levels b'), await texts('.notice li')]).toEqual([
      [stats.catalog, stats.totals.l2, stats.totals.l3].map((count) => count.toLocaleString('en')),
      ['worker: no skill is named "gone"', '.skills/skills/empty/SKILL.md: is empty'],
    ]);
    await page.locator('.tile').first().focus();
    for (const key of ['End', 'Enter']) await page.keyboard.press(key);
    expect(await page.locator('#panel').innerText()).toContain(MARKUP);
    expect([(await texts('#panel li span')).slice(0, 2), await page.locator('img').count()]).toEqual([
      ['worker', '~/.skills/skills/marked/SKILL.mduser tier'],
      0,
    ]);

    const backgrounds = new Set();
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
    expect([backgrounds.size, events]).toEqual([2, [url]]);
  });

  test('an agent leads to its skills by cost, and Back, Reload and links keep the place', async () => {
    const { page, url, texts } = await open(FILES, 1200, ['load', 'heavy']);
    await page.locator('.notice a').click();
    expect(await texts('#panel li a')).toEqual(['kit:heavy', 'kit:tidy', 'marked']);
    await page.locator('#panel li a').first().click();
    expect(page.url()).toBe(`${url}#skill=kit%3Aheavy`);
    await page.reload();
    for (const part of [LONG, '.skills/skills/kit/skills/heavy/SKILL.md', '1 load', 'pre-approved tool: Bash(*)'])
      expect(await page.locator('#panel').innerText()).toContain(part);
    await page.goBack();
    await expect.poll(() => texts('#panel h2')).toEqual(['worker']);
    await page.keyboard.press('Escape');
    await page.getByRole('link', { name: '2 unused' }).click();
    expect((await texts('tbody b')).sort()).toEqual(['kit:tidy', 'marked']);
  });

  test('the filter reads whole descriptions and puts a name first, and a sort outlasts a change of tab', async () => {
    const { page, stats, names } = await open(FILES);
    expect(await names()).toEqual(stats.skills.map(({ id }) => id));
    await page.fill('#filter', 'zeppelins');
    expect(await names()).toEqual(['kit:heavy']);
    await page.fill('#filter', 'Tidy');
    expect(await names()).toEqual(['kit:tidy', 'kit:heavy']);
    await page.fill('#filter', '');
    await page.getByRole('button', { name: 'Total', exact: true }).click();
    for (const tab of ['Workflows', 'Skills']) await page.getByLabel(tab, { exact: true }).click();
    await page.reload();
    expect(await names()).toEqual(['kit:tidy', 'kit:heavy', 'marked']);
  });

  test.each([320, 390, 1200])(
    'at %i px, a large library has labels, a tooltip, and zooms to any skill',
    async (width) => {
      const many = Array.from({ length: 600 }, (_, at) => [`.skills/skills/s${at}/SKILL.md`, skill(`s${at}`)]);
      const { page, texts } = await open({ ...FILES, ...Object.fromEntries(many) }, width);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      expect(await page.locator('.tile span:visible').count()).toBeGreaterThan(
        0.9 * (await page.locator('.tile').count()),
      );
      expect(await page.locator('[aria-sort]').isVisible()).toBe(true);
      await page.locator('.merged').last().hover();
      const tip = await page.locator('#tooltip').boundingBox();
      expect([tip.x >= 0, tip.x + tip.width <= width, tip.y + tip.height <= 800]).toEqual([true, true, true]);

      await page.getByLabel('Zoom into (no plugin)').click();
      for (let depth = 0; depth < 4 && (await page.locator('.merged').count()) > 0; depth++)
        await page.locator('.merged').last().click();
      await page.locator('.tile').last().click();
      expect(await texts('#panel h2')).toEqual([expect.stringMatching(/^s\d+$/)]);
    },
  );
});
