// The files that write_variants.py made, against what Python reads from them.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { read_file } from '../support/files.js';

const variant = (name) => read_file(`tests/loading/variants/${name}`);

const expected = JSON.parse(new TextDecoder().decode(await variant('expected.json')), (_, value) => {
  if (typeof value?.elements !== 'string') return value;
  const words = value.elements.split(' ').filter(Boolean);
  return { ...value, elements: words.map(value.dtype === 'int64' ? BigInt : Number) };
});

function describe_value(value) {
  if (value instanceof torch.Tensor) return { dtype: value.dtype, shape: value.shape, elements: [...value.data()] };
  if (Array.isArray(value)) return value.map(describe_value);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, describe_value(item)]));
}

test.each(Object.keys(expected))('%s reads as it does in Python', async (name) => {
  expect(describe_value(torch.load_sync(await variant(name)))).toEqual(expected[name]);
});

test('__proto__ is an ordinary key', async () => {
  const saved = torch.load_sync(await variant('protocol2.pt'));
  expect(Object.keys(saved)).toContain('__proto__');
  expect(Object.getPrototypeOf(saved)).toBe(Object.prototype);
});

test('a frozen TorchScript module says why it has no weights', async () => {
  await expect(torch.load(await variant('frozen.pt'))).rejects.toThrow(/frozen TorchScript.*state dict is empty/);
});

test("a scripted module's non-persistent buffer is passed over", async () => {
  class Cached extends nn.Module {
    first = new nn.Linear(2, 1);
    second = this.first;
    kept = new nn.Buffer(torch.zeros([1]));
    cache = this.register_buffer('cache', torch.ones([1]), false);
  }
  const model = new Cached();
  expect(await model.load(await variant('scripted.pt'))).toEqual({ missing_keys: [], unexpected_keys: [] });
  expect([model.kept.item(), model.cache.item()]).toEqual([1, 1]);
});

const reparametrised = await variant('reparametrised.pt');

test.each(Object.keys(torch.load_sync(reparametrised)))('%s is folded as PyTorch computes it', async (name) => {
  const layer = name.startsWith('transposed') ? new nn.ConvTranspose1d(2, 2, 2) : new nn.Conv1d(2, 2, 2);
  await layer.load(reparametrised, { prefix: `${name}.state` });
  expect_close(layer.weight, torch.load_sync(reparametrised)[name].weight);
});
