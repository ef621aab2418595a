import * as torch from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { checkpoint, contents, expect_weights, expected, Tiny, weights } from './tiny.js';

const FLAT = [
  'plain.pt',
  'views.pt',
  'cuda.pt',
  'legacy.pth',
  'rezipped.pt',
  'protocol5.pt',
  'whole_model.pt',
  'torchscript.pt',
  'libtorch_cpp.pt',
  'tied.safetensors',
  'compressed.npz',
];
const NESTED = ['training.pth.tar', 'lightning.ckpt', 'prefixed.pt'];

const read = async (name) => torch.load_sync(await checkpoint(name));

describe('model.load', () => {
  test.each([...FLAT, ...NESTED])('%s gives the weights and the output', async (name) => {
    const model = new Tiny();
    model.forward(expected['test.input']); // Packs the random weights, which must then be dropped.
    expect(await model.load(await checkpoint(name))).toEqual({ missing_keys: [], unexpected_keys: [] });
    expect_weights(model);
    expect_close(model.forward(expected['test.input']), expected['test.output'], 1e-5, 0);
  });

  test.each([
    ['dtypes.pt', ['extra.mask', 'extra.ids', 'extra.u16']],
    ['unaligned.safetensors', ['extra.empty']],
  ])('%s loads only without strict, and names its extra keys', async (name, unexpected_keys) => {
    const model = new Tiny();
    await expect(model.load(await checkpoint(name))).rejects.toThrow(unexpected_keys[0]);
    expect(await model.load(await checkpoint(name), { strict: false })).toEqual({ missing_keys: [], unexpected_keys });
    expect_weights(model);
  });

  test.each([
    ['weight_norm_old.pt', 'conv.weight', 'test.output'],
    ['weight_norm_new.pt', 'conv.weight', 'test.output'],
    ['spectral_norm.pt', 'test.spectral_weight', 'test.spectral_output'],
  ])('%s is folded', async (name, weight, output) => {
    const model = new Tiny();
    await model.load(await checkpoint(name));
    expect_close(model.conv.weight, expected[weight], 1e-6, 0);
    expect_close(model.forward(expected['test.input']), expected[output], 1e-5, 0);
  });

  test.each([
    ['training.pth.tar', 'model'],
    ['lightning.ckpt', 'state_dict.model.'],
    ['prefixed.pt', 'module._orig_mod.'],
  ])('%s loads with the prefix %s', async (name, prefix) => {
    const model = new Tiny();
    await model.load(await checkpoint(name), { prefix });
    expect_weights(model);
  });

  test.each([
    ['truncated.pt', /incomplete/],
    ['truncated.safetensors', /incomplete/],
    ['error_page.pt', /HTML.*check the URL/],
    ['lfs_pointer.safetensors', /Git LFS pointer.*fetch the real file/],
  ])('%s is named for what it is, and changes nothing', async (name, message) => {
    const model = new Tiny();
    model.load_state_dict(weights);
    await expect(model.load(await checkpoint(name))).rejects.toThrow(message);
    expect_weights(model);
  });
});

describe('torch.load_sync', () => {
  test('the reference holds 28 weights', () => {
    expect(Object.keys(weights)).toHaveLength(28);
  });

  test.each(FLAT)('%s gives exactly the flat state dict', async (name) => {
    expect(contents(await read(name))).toEqual(contents(weights));
  });

  test.each(NESTED)('what it gives for %s goes straight into load_state_dict', async (name) => {
    const model = new Tiny();
    model.load_state_dict(await read(name));
    expect_weights(model);
  });

  test('integers and bools stay exact', async () => {
    const saved = await read('dtypes.pt');
    expect(saved['extra.mask'].tolist()).toEqual([true, false, true]);
    expect(saved['extra.ids'].data()).toEqual(new BigInt64Array([-1n, 1099511627777n]));
    expect(saved['extra.u16'].data()).toEqual(new Int32Array([1, 65535]));
  });

  test('an empty tensor keeps its shape', async () => {
    expect((await read('unaligned.safetensors'))['extra.empty'].shape).toEqual([0, 4]);
  });

  test('tied weights still share their storage', async () => {
    const saved = await read('views.pt');
    saved['emb.weight'].fill_(3);
    expect(new Set(saved['head.weight'].data())).toEqual(new Set([3]));
  });

  test("tensors do not depend on the caller's bytes afterwards", async () => {
    const bytes = await checkpoint('plain.pt');
    const saved = torch.load_sync(bytes);
    bytes.fill(0);
    expect(contents(saved)).toEqual(contents(weights));
  });
});
