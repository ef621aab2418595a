import { describe, expect, test } from 'vitest';

import { figures_of, has_no_browser, TIME, use_site } from './site.js';

const words_of = (page) => page.locator('.words svg').evaluateAll((all) => all.map((word) => word.ariaLabel));

describe.skipIf(has_no_browser)('the demo: Pronounce', () => {
  const open = use_site();

  test('pronounces at every keystroke, shows the time taken, and asks no other host', async () => {
    const { page, requests } = await open('pronounce');
    await page.waitForSelector('.words li');

    await page.getByRole('textbox').fill('ca');
    await page.keyboard.press('t');
    expect(await words_of(page)).toEqual(['cat: K AE1 T']);
    await page.keyboard.press('s');
    expect(await words_of(page)).toEqual(['cats: K AE1 T S']);
    expect((await figures_of(page))['for 1 word']).toMatch(TIME);
    expect(requests.filter((url) => url.includes('://'))).toEqual([]);

    await page.getByRole('textbox').fill('?!');
    expect(await words_of(page)).toEqual([]);
    expect(await page.innerText('.status')).toMatch(/Type a word/);
  });

  test('says why when the model does not arrive', async () => {
    const prepare = (page) => page.route('**/*.pt', (route) => route.fulfill({ status: 404 }));
    const { page } = await open('pronounce', { prepare });
    expect(await page.innerText('[data-kind=error]')).toMatch(/could not start.*HTTP 404/s);
  });
});
