import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

import { join } from './forge.js';
import { checkpoint, expect_weights, FOLDER, Tiny } from './tiny.js';

const bytes = await checkpoint('plain.pt');
const padded = join('abc', bytes, 'def');

/** A path in Node, and a URL in the browser. */
const location = (path) => (globalThis.process?.getBuiltinModule ? path : `/${path}`);

function chunked(headers, on_cancel) {
  let sent = 0;
  const pull = (controller) =>
    sent < bytes.length ? controller.enqueue(bytes.slice(sent, (sent += 4000))) : controller.close();
  return new Response(new ReadableStream({ pull, cancel: on_cancel }, { highWaterMark: 0 }), { headers });
}

test.each([
  ['a Uint8Array', () => bytes],
  ['an ArrayBuffer', () => bytes.slice().buffer],
  ['a view into a larger buffer', () => padded.subarray(3, -3)],
  ['a DataView', () => new DataView(padded.buffer, 3, bytes.length)],
  ['a Blob', () => new Blob([bytes])],
  ['a Response', () => new Response(bytes)],
  ['a data URL', () => `data:application/octet-stream;base64,${btoa(String.fromCharCode(...bytes))}`],
  ['a path or a relative URL', () => location(`${FOLDER}/plain.pt`)],
])('%s loads, and progress ends at the whole size', async (_, source) => {
  const model = new Tiny();
  const calls = [];
  await model.load(source(), { on_progress: (...call) => calls.push(call) });
  expect_weights(model);
  expect(calls.at(-1)).toEqual([bytes.length, bytes.length]);
});

test.each(['safetensors', 'bin'])('an index finds its .%s shards', async (extension) => {
  const layer = new nn.Linear(2, 1);
  const calls = [];
  const index = location(`tests/loading/variants/model.${extension}.index.json`);
  await layer.load(index, { on_progress: (...call) => calls.push(call) });
  expect(layer.forward(torch.tensor([10, 100])).item()).toBe(213);
  expect(calls.filter(([loaded, total]) => loaded === total)).toEqual([calls.at(-1)]);
  expect(Object.keys(await torch.load(index))).toEqual(['weight', 'bias']);
});

test.each([
  ['known', { 'content-length': bytes.length }, [9291, 9291, 9291]],
  ['unknown', {}, [null, null, null]],
  ['that of compressed bytes', { 'content-length': 5000, 'content-encoding': 'br' }, [null, null, null]],
  ['too small, with the encoding hidden', { 'content-length': 5000 }, [5000, 5000, null]],
])('progress when the length is %s', async (_, headers, totals) => {
  const calls = [];
  await torch.load(chunked(headers), { on_progress: (...call) => calls.push(call) });
  expect(calls.slice(0, 3)).toEqual(totals.map((total, chunks) => [4000 * chunks, total]));
  expect(calls.at(-1)).toEqual([9291, 9291]);
});

test('aborting cancels the stream, rejects with the reason and loads nothing', async () => {
  const model = new Tiny();
  const before = model.save();
  const controller = new AbortController();
  let is_cancelled = false;
  const loading = model.load(
    chunked({}, () => (is_cancelled = true)),
    { signal: controller.signal, on_progress: (loaded) => loaded > 0 && controller.abort() },
  );
  await expect(loading).rejects.toMatchObject({ name: 'AbortError' });
  expect(is_cancelled).toBe(true);
  expect(model.save()).toEqual(before);
});

test('a signal stops a load of bytes too', async () => {
  const reason = new Error('no longer wanted');
  await expect(torch.load(bytes, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
});

test('what on_progress throws ends the load', async () => {
  const on_progress = () => JSON.parse('{');
  await expect(torch.load(chunked({}), { on_progress })).rejects.toThrow(SyntaxError);
});

test('a failed Response gives its status', async () => {
  await expect(torch.load(new Response('', { status: 403 }))).rejects.toThrow(/HTTP 403/);
});

test.each([
  ['a number as the source', () => torch.load(5), /'source'/],
  ['a promise as the source', () => torch.load(Promise.resolve(bytes)), /got Promise/],
  ['a path for load_sync', async () => torch.load_sync('model.pt'), /'bytes'/],
  ['an unknown option', () => torch.load(bytes, { onProgress() {} }), /'onProgress'/],
  ['strict for torch.load', () => torch.load(bytes, { strict: false }), /'strict'/],
  ['an option of the wrong type', () => new Tiny().load(bytes, { strict: 'no' }), /'strict' must be a boolean/],
])('%s is a TypeError', async (_, load, message) => {
  await expect(load()).rejects.toThrow(TypeError);
  await expect(load()).rejects.toThrow(message);
});
