import { describe, expect, test } from 'vitest';

import { figures_of, has_no_browser, use_site } from './site.js';

describe.skipIf(has_no_browser)('the demo: Race', () => {
  const open = use_site();

  test('the peer loads only on request and from this site, and every heat ends with outputs that agree', async () => {
    const { page, requests } = await open('race');
    await page.waitForSelector('.heats li');
    expect(requests.filter((url) => /ort-|worker-/.test(url))).toEqual([]);

    await page.click('text=Start the race');
    await page.waitForSelector('text=Race again');
    expect(await page.textContent('.status')).toBe('');
    const lanes = await page.locator('.heats .lanes').evaluateAll((all) => all.map((lane) => lane.ariaLabel));
    expect(lanes).toHaveLength(7);
    for (const label of lanes) expect(label).toMatch(/^Torchlet [\d.]+ \S+, ONNX Runtime Web [\d.]+ \S+$/);
    expect((await figures_of(page))['as fast, by the geometric mean']).toMatch(/^\d+\.\d×$/);
    expect(requests.filter((url) => url.includes('://'))).toEqual([]);
    expect(requests.filter((url) => /ort-.*\.wasm/.test(url))).toHaveLength(1);
  });

  test('a peer that does not arrive stops the race, with the reason', async () => {
    const prepare = (page) => page.route('**/ort-*.wasm', (route) => route.fulfill({ status: 503 }));
    const { page } = await open('race', { prepare });
    await page.click('text=Start the race');
    expect(await page.innerText('[data-kind=error]')).toMatch(/The race stopped.*HTTP 503/s);
  });
});
