import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { safetensors, utf8 } from './forge.js';
import { contents, expect_weights, Tiny, weights } from './tiny.js';

const { tensor } = torch;

test("a module's file loads into another", async () => {
  const [saved, loaded] = [new Tiny(), new Tiny()];
  saved.load_state_dict(weights);
  await loaded.load(saved.save());
  expect_weights(loaded);
});

test('every dtype, layout and key comes back in order', () => {
  const grid = tensor([1, 2, 3, 0, 5, 6], { shape: [2, 3] });
  const dtypes = ['bool', 'uint8', 'int8', 'int32', 'int64', 'complex64'];
  const dict = Object.fromEntries([
    ...dtypes.map((dtype) => [dtype, grid.to(dtype)]),
    ['transposed', grid.t()],
    ['expanded', tensor([1]).expand(3)],
    ['empty', torch.zeros([0, 2])],
    ['__proto__', tensor(1)],
    ['"\\\n\0 é🔑', grid],
  ]);
  const loaded = torch.load_sync(torch.save(dict));
  expect(Object.entries(contents(loaded))).toEqual(Object.entries(contents(dict)));
});

test('the bytes are a padded header, then the widest elements first', () => {
  const header =
    '{"__metadata__":{"format":"pt"},"a":{"dtype":"U8","shape":[1],"data_offsets":[4,5]},' +
    '"b":{"dtype":"I32","shape":[],"data_offsets":[0,4]}}';
  const padded = header.padEnd(8 * Math.ceil(header.length / 8));
  const dict = { a: tensor(new Uint8Array([7])), b: tensor(1, { dtype: 'int32' }) };
  expect(torch.save(dict)).toEqual(safetensors(padded, utf8('\x01\0\0\0\x07')));
});

test('what safetensors cannot hold is refused by name', () => {
  expect(() => torch.save({ epoch: 3 })).toThrow(/flat dict of tensors, but 'epoch' is 3/);
  expect(() => torch.save({ __metadata__: tensor(1) })).toThrow(/reserves/);
  expect(() => torch.save(tensor(1))).toThrow(TypeError);
  expect(() => torch.save({}, 'model.pt')).toThrow(/returns bytes/);
});
