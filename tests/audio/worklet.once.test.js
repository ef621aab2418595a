// Real worklets in Chromium, unbundled, on a page that is not cross-origin isolated.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { open_page } from '../../scripts/browser.js';
import { find_chromium } from '../../scripts/engines.js';
import { expect_close } from '../support/compare.js';

describe.skipIf(!find_chromium())('in an AudioWorklet', () => {
  let browser;
  beforeAll(async () => (browser = await open_page({ tests: 'tests/audio' })));
  afterAll(() => browser.close());

  /** Runs a function in the page, with the exports of page.js. */
  const in_page = (body, argument) =>
    browser.page.evaluate(`import('/tests/page.js').then((page) => (${body})(page, ${JSON.stringify(argument)}))`);

  test.each([16_000, 44_100, 48_000])('a model at 16 kHz gives the offline result in a context at %i', async (rate) => {
    const { output, expected, is_isolated } = await in_page(async ({ audio, torch, Denoiser, ...page }, rate) => {
      const model = new Denoiser();
      const signal = torch.randn(1, rate / 2).mul(0.2);
      const context = await page.new_context(rate, signal.size(1));
      const node = await audio.create_node(context, 'denoiser', { files: { weights: new Blob([model.save()]) } });
      const [output] = page.rows_of(await page.render(node, signal));

      const { pad } = torch.nn.functional;
      const samples = pad(audio.resample(signal, rate, 16_000), [0, 512]);
      const spectra = torch.stft(samples, 512, { ...model.settings, pad_mode: 'constant', return_complex: true });
      // Of the hop that `istft` trims, a stream gives what the first frame spreads back into it.
      const masked = pad(model.mask(spectra), [1, 0]);
      const clean = audio.resample(torch.istft(masked, 512, model.settings), 16_000, rate);
      const expected = pad(clean, [Math.round(node.latency * rate), 0]).narrow(1, 0, output.length);
      return { output, expected: expected.tolist(), is_isolated: crossOriginIsolated };
    }, rate);
    expect(is_isolated).toBe(false);
    expect(Math.max(...output)).toBeGreaterThan(0.05);
    expect_close(output, expected);
  });

  test.each([
    [1, 0],
    [64, 0],
    [128, 0],
    [160, 128],
    [256, 128],
    [441, 440],
  ])('stereo in hops of %i comes out unchanged, %i samples late', async (hop_length, delay) => {
    const { input, output, latency } = await in_page(async ({ audio, torch, ...page }, hop_length) => {
      const signal = torch.randn(2, 2000);
      const context = await page.new_context(8000, 2000, 2);
      const node = await audio.create_node(context, 'echo', { channels: 2, options: { hop_length } });
      return { input: signal.tolist(), output: page.rows_of(await page.render(node, signal)), latency: node.latency };
    }, hop_length);
    expect(latency).toBe(delay / 8000);
    expect(output).toEqual(input.map((row) => [...new Array(delay).fill(0), ...row].slice(0, 2000)));
  });

  test.each([
    [44_100, 16_000, 512],
    [22_050, 48_000, 480],
    [48_000, 44_100, 1],
    [16_000, 48_000, 100],
  ])('from %i to %i and back in hops of %i, no block runs short', async (...settings) => {
    const [output, expected] = await in_page(async ({ audio, torch, ...page }, [rate, sample_rate, hop_length]) => {
      const signal = torch.randn(1, 20_000);
      const context = await page.new_context(rate, 20_000);
      const node = await audio.create_node(context, 'echo', { options: { hop_length, sample_rate } });
      const returned = audio.resample(audio.resample(signal, rate, sample_rate), sample_rate, rate);
      const delayed = torch.nn.functional.pad(returned, [Math.round(node.latency * rate), 0]);
      return [page.rows_of(await page.render(node, signal)), delayed.narrow(1, 0, 20_000).tolist()];
    }, settings);
    expect_close(output, expected);
  });

  test('ten minutes of audio leave memory flat, and report their timing', async () => {
    const { memory, timings } = await in_page(async ({ audio, torch, Denoiser, ...page }) => {
      const context = await page.new_context(48_000, 601 * 48_000);
      const [on_message, memory] = page.collector(10);
      const [on_timing, timings] = page.collector(1000);
      const files = { weights: new Denoiser().save() };
      const options = { hops_between_reports: (60 * 16_000) / 256 };
      const node = await audio.create_node(context, 'denoiser', { files, options, on_message, on_timing });
      await page.render(node, torch.randn(1, 48_000));
      return { memory: await memory, timings: await timings };
    });
    for (const minute of memory) {
      expect(minute.heap_bytes).toBe(memory[0].heap_bytes);
      expect(minute.tensors).toBeLessThan(600);
    }
    expect(timings.some(({ hop_ms }) => hop_ms > 0)).toBe(true);
    // A hop lasts 16 ms, and half a second holds 31 or 32 of them.
    for (const { hop_ms, load } of timings.slice(1))
      expect(Math.abs(16 * load - hop_ms)).toBeLessThanOrEqual(hop_ms / 20);
  });

  test('messages go both ways, and state on the processor lasts', async () => {
    const { reply, output } = await in_page(async ({ audio, ...page }) => {
      const context = await page.new_context(8000, 256);
      const [on_message, replies] = page.collector(1);
      const node = await audio.create_node(context, 'counter', { on_message });
      node.post({ step: 3 });
      const [{ step, nested }] = await replies;
      node.connect(context.destination);
      const [output] = page.rows_of(await context.startRendering());
      return { reply: [step, nested[0].tensor.constructor.name, ...nested[0].tensor], output };
    });
    expect(reply).toEqual([3, 'Float32Array', 3, 2]);
    expect(output).toEqual(Array.from({ length: 256 }, (_, at) => 3 * (1 + Math.floor(at / 32))));
  });

  test('a tensor from the page arrives as its elements', async () => {
    const replies = await in_page(async ({ audio, torch, ...page }) => {
      const [on_message, replies] = page.collector(2);
      const options = { gains: torch.tensor([1, 2]) };
      const node = await audio.create_node(await page.new_context(8000, 128), 'mirror', { options, on_message });
      node.post({ gains: torch.tensor([3]) });
      return (await replies).map(({ gains }) => [...gains]);
    });
    expect(replies).toEqual([[1, 2], [3]]);
  });

  test('a processor that gives nothing is silent', async () => {
    const [sums, [output]] = await in_page(async ({ audio, torch, ...page }) => {
      const [on_message, sums] = page.collector(2);
      const node = await audio.create_node(await page.new_context(8000, 256), 'listener', { on_message });
      const rendered = await page.render(node, torch.ones(1, 256));
      return [await sums, page.rows_of(rendered)];
    });
    expect(sums).toEqual([128, 128]);
    expect(output).toEqual(new Array(256).fill(0));
  });

  test.each([
    ['faulty', { files: { weights: '/tests/page.js' } }, /load_sync: .*/],
    ['faulty', { files: { weights: '/tests/absent.pt' } }, /absent.pt: HTTP 404/],
    ['faulty', {}, /^TypeError: .*'hop_length' must be a positive integer, got 0.5/],
    ['faulty', { max_memory: 5 }, /'max_memory' must be at least/],
    ['faulty', { on_mesage: 1 }, /unknown argument 'on_mesage'/],
    ['absent', {}, /'absent' is not defined/],
  ])('making %s with %j rejects', async (name, named, message) => {
    const outcome = await in_page(
      async ({ audio, ...page }, [name, named]) =>
        audio.create_node(await page.new_context(8000, 128), name, named).catch(String),
      [name, named],
    );
    expect(outcome).toMatch(message);
  });

  test.each([
    ['op', /view: .*7/],
    ['shape', /the result of faulty's process must be float32 of shape \[1, 128\], got float32 of shape \[128\]/],
    ['promise', /must be a tensor, got Promise/],
    ['uncloneable', /an object with a method/],
  ])('a fault of kind %s reaches the page, and silences only its own node', async (fault, message) => {
    const [error, [output]] = await in_page(async ({ audio, torch, ...page }, fault) => {
      const context = await page.new_context(8000, 512);
      const [on_error, errors] = page.collector(1);
      const faulty = await audio.create_node(context, 'faulty', { options: { fault }, on_error });
      const sound = await audio.create_node(context, 'echo', { options: { hop_length: 128 } });
      sound.connect(faulty).connect(context.destination);
      const rendered = await page.render(sound, torch.ones(1, 512));
      return [(await errors)[0].message, page.rows_of(rendered)];
    }, fault);
    expect(error).toMatch(message);
    expect(output).toEqual(new Array(512).fill(1));
  });

  test("with no on_error, a fault is the page's uncaught error", async () => {
    const uncaught = browser.page.waitForEvent('pageerror', { timeout: 0 });
    await in_page(async ({ audio, ...page }) => {
      globalThis.node = await audio.create_node(await page.new_context(8000, 128), 'listener');
      globalThis.node.post('hello');
    });
    expect((await uncaught).message).toBe('listener was sent a message, but has no on_message');
  });

  test('a disposed node stops running', async () => {
    const count = await in_page(async ({ audio, torch, ...page }) => {
      const context = await page.new_context(8000, 1024);
      const disposed = await audio.create_node(context, 'listener');
      disposed.dispose();
      let count = 0;
      disposed.port.onmessage = () => (count += 1);

      // A reply from a later node shows that the worklet has caught up.
      const [on_message, replies] = page.collector(1);
      const later = await audio.create_node(context, 'counter', { on_message });
      later.post({ step: 1 });
      await replies;
      await page.render(disposed, torch.ones(1, 128));
      return count;
    });
    expect(count).toBe(0);
  });
});
