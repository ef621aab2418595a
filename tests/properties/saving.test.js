// What is saved loads again, bit for bit.
import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { first_output, LAYERS } from './layers.js';
import { for_each_seed } from './seeds.js';

const ARRAYS = { float32: Float32Array, int64: BigInt64Array, int32: Int32Array, uint8: Uint8Array, int8: Int8Array };
const NAME_PARTS = ['weight', '0', '.', ' ', '"', '\\', '\n', '\0', 'é', '重', '🔥', 'constructor', '__proto__'];

/** Of random bits, so floats include subnormals, infinities and every kind of NaN. */
function random_bits(random, dtype, shape) {
  if (dtype === 'bool') return random_bits(random, 'uint8', shape).gt(127);
  if (dtype === 'complex64') return torch.view_as_complex(random_bits(random, 'float32', [...shape, 2]));
  const length = shape.reduce((a, b) => a * b, ARRAYS[dtype].BYTES_PER_ELEMENT);
  const bytes = Uint8Array.from({ length }, () => random.pick([0, 0x7f, 0x80, 0xff, random.int(0, 255)]));
  return torch.tensor(new ARRAYS[dtype](bytes.buffer), { shape });
}

const LAYOUTS = {
  contiguous: (random, tensor) => tensor,
  permuted: (random, tensor) => tensor.permute(random.shuffle(tensor.shape.map((_, dim) => dim))),
  sliced: (random, tensor) => (tensor.dim() > 0 ? tensor.index('...', '1::2') : tensor),
  expanded: (random, tensor) => tensor.expand([3, ...tensor.shape]),
  convolved: () => torch.nn.functional.conv2d(torch.randn(2, 3, 4, 5), torch.randn(6, 3, 2, 2)),
};

const contents = (tensors) =>
  new Map(
    Object.entries(tensors).map(([name, tensor]) => [
      name,
      `${tensor.dtype} [${tensor.shape}] ${new Uint8Array(tensor.data().buffer)}`,
    ]),
  );

test('tensors of every dtype, layout and name', () => {
  for_each_seed(200, (random) => {
    const entries = [];
    for (let count = random.int(0, 6); count > 0; count -= 1) {
      const dtype = random.pick([...Object.keys(ARRAYS), 'float32', 'bool', 'complex64']);
      const shape = random.list(random.int(0, 4), () => random.pick([0, 1, 1, 2, 3, 3, 4, 7]));
      const base =
        entries.length > 0 && random.chance(30) ? random.pick(entries)[1] : random_bits(random, dtype, shape);
      const name = random.list(random.int(0, 3), () => random.pick(NAME_PARTS)).join('');
      entries.push([name, random.run_one(LAYOUTS, random, base)]);
    }
    const tensors = Object.fromEntries(entries);
    expect(contents(torch.load_sync(torch.save(tensors)))).toEqual(contents(tensors));
  });
});

test('a model, before or after it has run, into one that has run or has not', () => {
  for_each_seed(60, (random) => {
    const layers = random.list(random.int(1, 3), () => random.pick(LAYERS));
    const inputs = layers.map(([, shape]) => torch.randn(shape));
    const run = (model) => inputs.map((input, at) => first_output(model.at(at), input).data());
    const [saved, loaded] = random.list(2, () => {
      const model = new torch.nn.ModuleList(layers.map(([make]) => make()));
      if (random.chance(50)) run(model);
      return model;
    });

    const bytes = saved.save();
    loaded.load_state_dict(torch.load_sync(bytes));
    expect(run(loaded)).toEqual(run(saved));
    expect(loaded.save().join()).toBe(bytes.join());
    for (const model of [saved, loaded]) model.dispose();
  });
});
