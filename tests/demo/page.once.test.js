import { readFileSync } from 'node:fs';

import { describe, expect, test } from 'vitest';

import { eventually, has_no_browser, use_site } from './site.js';

/** Each part, with what to do to see it at its fullest. */
const PARTS = {
  pronounce: async (page) => {
    await page.waitForSelector('.words li');
    await page.getByRole('textbox').fill('antidisestablishmentarianism');
  },
  denoise: (page) => page.waitForSelector('text=Try again'),
  'your-model': async (page) => {
    await page.click('text=Try a .pt2');
    await page.click('summary:has-text("Browse")');
    await page.waitForSelector('.tensor pre');
  },
  layers: (page) => page.waitForSelector('.chart canvas'),
  race: (page) => page.waitForSelector('.heats li'),
};

describe.skipIf(has_no_browser)('the demo: its page', () => {
  const open = use_site();

  test.each(Object.keys(PARTS))('%s fits a phone, and shows its real source', async (part) => {
    const { page } = await open(part, { viewport: { width: 320, height: 640 } });
    await PARTS[part](page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);

    const files = await page.locator('.code-panel input').all();
    expect(files.length).toBeGreaterThan(1);
    for (const file of files) {
      await file.check();
      const source = readFileSync(await page.textContent('.code-panel > p'), 'utf8');
      expect(await page.textContent('.code-panel pre')).toBe(source.trimEnd());
    }
  });

  test('the keyboard alone reaches a part and works it, and Back returns', async () => {
    const { page } = await open('');
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const tab_to = async (selector) => {
      const target = await page.waitForSelector(selector);
      for (let count = 0; count < 20; count += 1) {
        await press('Tab');
        if (await target.evaluate((own) => own === document.activeElement)) return;
      }
      throw new Error(`Tab does not reach ${selector}`);
    };

    await tab_to('[href="#your-model"]');
    await press('Enter');
    await tab_to('.sample-checkpoint');
    await press('Space');
    await tab_to('.tensor-list input');
    await press('ArrowDown');
    await eventually(() => page.innerText('.tensor h3')).toBe('model.encoder.weight_ih_l0');

    await page.goBack();
    await eventually(() => page.innerText('[aria-current=page] b')).toBe('Pronounce');
    expect(await page.locator('.part:visible').count()).toBe(1);
  });

  test.each(['light', 'dark'])('it starts %s with the system, and the button changes that', async (colorScheme) => {
    const { page } = await open('race', { colorScheme });
    const is_dark = () =>
      page.evaluate(
        () => parseInt(getComputedStyle(document.documentElement).backgroundColor.slice('rgb('.length)) < 128,
      );
    expect(await is_dark()).toBe(colorScheme === 'dark');
    await page.getByRole('button', { name: 'Dark theme', pressed: colorScheme === 'dark' }).click();
    expect(await is_dark()).toBe(colorScheme !== 'dark');

    // The code is light on dark in both.
    const code = page.locator('.code-panel .sh__token--identifier').first();
    expect(await code.evaluate((token) => getComputedStyle(token).color)).toBe('rgb(245, 238, 229)');
  });
});
