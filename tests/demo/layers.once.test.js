import { describe, expect, test } from 'vitest';

import { figures_of, has_no_browser, TIME, use_site } from './site.js';

const shapes_of = (page) =>
  page
    .locator('.shapes tbody tr')
    .evaluateAll((rows) => Object.fromEntries(rows.map((row) => [...row.cells].map((cell) => cell.textContent))));

describe.skipIf(has_no_browser)('the demo: Layers', () => {
  const open = use_site();

  test('editing Options changes the repr, the shapes and the plot of the hidden state', async () => {
    const { page } = await open('layers');
    await page.selectOption('[name=layer]', 'LSTM');
    await page.fill('[name=hidden_size]', '5');
    await page.check('[name=bidirectional]');
    await page.check('[name=batch_first]');

    expect(await page.innerText('.repr')).toBe('LSTM(1, 5, batch_first=True, bidirectional=True)');
    expect(await page.innerText('.call')).toBe(
      'new nn.LSTM(new nn.LSTMOptions(1, 5).batch_first(true).bidirectional(true))',
    );
    expect(await shapes_of(page)).toMatchObject({ output: '[1, 120, 10]', c_n: '[2, 1, 5]', weight_hh_l0: '[20, 5]' });
    expect(await page.locator('.chart canvas').evaluate(({ width, height }) => [width, height])).toEqual([120, 10]);
    expect((await figures_of(page))['a forward call']).toMatch(TIME);
  });

  test('Hardshrink’s curve is flat as far as lambda', async () => {
    const { page } = await open('layers');
    await page.selectOption('[name=layer]', 'Hardshrink');
    await page.fill('[name=lambda]', '2.01');

    // Of 401 points from -4 to 4, 201 are within 2.01 of zero, which is half way up.
    const path = await page.getAttribute('.chart .line:not(.guide)', 'd');
    expect(path.match(/ 0\.5000/g)).toHaveLength(201);
  });

  test('every layer on offer runs and is plotted', async () => {
    const { page } = await open('layers');
    await page.waitForSelector('.chart canvas');
    for (const name of await page.locator('[name=layer] option').allTextContents()) {
      await page.selectOption('[name=layer]', name);
      expect(await page.textContent('.status'), name).toBe('');
      expect(await page.textContent('.repr')).toMatch(new RegExp(`^${name}\\(`));
    }
  });

  test('options that cannot work are explained, until they are put right', async () => {
    const { page } = await open('layers');
    const outcome = async (field, value) => {
      await page.fill(`[name=${field}]`, value);
      return page.textContent('.status');
    };
    expect(await outcome('hidden_size', '0')).toMatch(/hidden_size/);
    expect(await outcome('hidden_size', '')).toMatch(/hidden_size must be a number/);
    expect(await outcome('hidden_size', '100000')).toMatch(/hidden_size must be a number from/);
    expect(await outcome('hidden_size', '512')).toBe('');
    expect(await outcome('num_layers', '500')).toMatch(/parameters; this page runs/);
    expect(await outcome('num_layers', '1')).toBe('');

    await page.selectOption('[name=layer]', 'ConvTranspose1d');
    expect(await outcome('stride', '100')).toBe('');
    expect(await outcome('out_channels', '100')).toMatch(/too large for this page to plot/);
  });
});
