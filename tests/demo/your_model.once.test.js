import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';
import { beforeAll, describe, expect, test } from 'vitest';

import { drop_file, eventually, figures_of, has_no_browser, TIME, use_site } from './site.js';

const MARKUP = '<img src=x onerror="throw 1">';

const choose = (page, path) => page.setInputFiles('input[type=file]', path);
const rows_of = (page) => page.locator('.tensor-list label').allInnerTexts();

async function examine(page, name) {
  await page.getByRole('radio', { name }).check();
  await page.waitForSelector('.tensor[aria-busy=false]');
  return page.innerText('.tensor');
}

describe.skipIf(has_no_browser)('the demo: Your model', () => {
  const open = use_site();
  beforeAll(() => torch.init());

  test('a dropped checkpoint is listed with its names as text, and nothing is sent', async () => {
    const methods = new Set();
    const prepare = (page) => page.on('request', (request) => methods.add(request.method()));
    const { page, requests } = await open('your-model', { prepare });
    const tensors = {
      [MARKUP]: torch.tensor([1, 2, 3, 6], { shape: [2, 2] }),
      broken: torch.tensor([NaN, 4, Infinity]),
      empty: torch.zeros(0, 3),
    };
    await drop_file(page, `${MARKUP}.safetensors`, torch.save(tensors));

    expect(await examine(page, MARKUP)).toContain(`${MARKUP}\n\nmin 1 · max 6 · mean 3 · std 1.87`);
    expect(await examine(page, 'broken')).toContain('min 4 · max 4 · mean 4 · std 0 · 2 NaN or infinite');
    expect(await examine(page, 'empty')).toContain('tensor([], size=(0, 3))');
    expect(await rows_of(page)).toContain(`${MARKUP}\nfloat32 [2, 2]`);
    expect(await page.innerText('.file-name')).toContain(MARKUP);
    expect(await page.locator('main img').count()).toBe(0);
    expect(await figures_of(page)).toEqual({ 'to load': expect.stringMatching(TIME), tensors: '3', values: '7' });
    expect([...methods, ...requests.filter((url) => url.includes('://'))]).toEqual(['GET']);
  });

  test('a tensor of any dtype can be examined', async () => {
    const { page } = await open('your-model');
    await choose(page, 'tests/loading/variants/dtypes.pt');
    await page.waitForSelector('.tensor pre');
    for (const row of await page.locator('.tensor-list input').all()) {
      await row.check();
      await page.waitForSelector('.tensor[aria-busy=false]');
      expect(await page.innerText('.tensor')).toMatch(/tensor\(/);
    }
  });

  test('a checkpoint with very many tensors and a very large one is paged, filtered and sampled', async () => {
    const { page } = await open('your-model');
    const many = Array.from({ length: 20_000 }, (_, at) => [`layer.${at}.bias`, torch.tensor([at])]);
    const bytes = torch.save({ ...Object.fromEntries(many), large: torch.ones(1920, 1920) });
    await choose(page, { name: 'many.safetensors', mimeType: 'application/octet-stream', buffer: Buffer.from(bytes) });

    await page.waitForSelector('text=200 of 20,001 tensors');
    await page.click('text=Show more');
    expect(await rows_of(page)).toHaveLength(400);
    await page.getByRole('searchbox').fill('.19999.');
    expect(await examine(page, 'layer.19999.bias')).toContain('tensor([19999.])');
    await page.getByRole('searchbox').fill('LARGE');
    await examine(page, 'large');
    expect(await page.locator('.tensor canvas').evaluate(({ width, height }) => [width, height])).toEqual([192, 96]);
  });

  test('a .pt2 file runs, with time by op, and again at another size', async () => {
    const { page } = await open('your-model');
    await choose(page, 'tests/programs/exported/small_network.pt2');
    await page.waitForSelector('.ops');
    expect(await page.locator('.ops td:first-child').allInnerTexts()).toEqual(
      expect.arrayContaining([expect.stringMatching(/^convolution with/), expect.stringContaining('linear')]),
    );
    expect((await figures_of(page))['a forward call, median']).toMatch(TIME);

    await choose(page, 'tests/programs/exported/derived.pt2');
    await page.waitForSelector('text=(2 * s17) + 1');
    await page.waitForSelector('.ops');
    await page.fill('[name=s17]', '3');
    await page.keyboard.press('Enter');
    await page.waitForSelector('button:has-text("Run again")[aria-disabled=false]');
    expect(await page.locator('[data-kind=error]').count()).toBe(0);
  });

  test('a file that cannot be read or run is explained, and the next one opens', async () => {
    const { page } = await open('your-model');
    const error = () => page.innerText('[data-kind=error]');
    await drop_file(page, 'cut.pt', readFileSync('tests/loading/checkpoints/truncated.pt'));
    expect(await error()).toMatch(/could not be opened.*(truncated|cut short|incomplete)/s);

    await choose(page, 'tests/programs/exported/unsupported.pt2');
    await eventually(error).toMatch(/cannot run this program.*mine\.double/s);

    await page.click('text=Try a checkpoint');
    await page.waitForSelector('text=29 of 29 tensors');
    expect(await page.locator('[data-kind=error]').count()).toBe(0);
  });
});
