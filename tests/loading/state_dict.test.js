import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { checkpoint, contents, expect_weights, Tiny, weights } from './tiny.js';

const { tensor } = torch;
const NOTHING_AMISS = { missing_keys: [], unexpected_keys: [] };

const prefixed = (prefix, dict) => Object.fromEntries(Object.entries(dict).map(([key, item]) => [prefix + key, item]));
const without = (dict, ...keys) => Object.fromEntries(Object.entries(dict).filter(([key]) => !keys.includes(key)));
const linear = (weight, bias) => ({ weight: tensor([[weight]]), bias: tensor([bias]) });
const values_of = (module) => module.parameters().map((parameter) => parameter.item());

function message_of(action) {
  try {
    action();
  } catch (error) {
    return error.message;
  }
  throw new Error('it did not throw');
}

describe('a mismatch', () => {
  test('lists the missing, unexpected and misshapen keys, and changes nothing', () => {
    const model = new Tiny();
    const before = model.save();
    const faulty = { ...without(weights, 'norm.bias'), 'norm.beta': torch.zeros([4]), 'head.bias': torch.zeros([9]) };
    expect(message_of(() => model.load_state_dict({ model: faulty })).split('\n')).toEqual([
      "load_state_dict: the checkpoint under the prefix 'model.' does not fit Tiny, so nothing was loaded:",
      "  missing keys (1): 'norm.bias' [4]",
      "  unexpected keys (1): 'norm.beta' [4]",
      "  wrong shapes (1): 'head.bias' is [9] in the checkpoint and [7] in the model",
    ]);
    expect(model.save()).toEqual(before);
  });

  test('names the prefix that fits when another was given', () => {
    const load = () => new Tiny().load_state_dict({ state_dict: prefixed('model.', weights) }, { prefix: 'model.' });
    expect(load).toThrow("'state_dict.model.' has 27 of the 27 keys");
  });

  test("shows the checkpoint's keys when none matches, even without strict", () => {
    const load = () => new nn.Linear(1, 1).load_state_dict({ w: tensor([[1]]), epoch: 3 }, false);
    expect(load).toThrow(/none of the keys[^]*'weight' \[1, 1\][^]*'w' \[1, 1\], 'epoch' \(3\)/);
  });

  test('keeps all three lists however many keys there are', () => {
    const model = new nn.Sequential(...Array.from({ length: 2000 }, () => new nn.Linear(1, 1)));
    const faulty = {};
    for (let at = 0; at < 2000; at += 1)
      Object.assign(faulty, prefixed(`${at}.`, { weight: tensor(1), beta: tensor(1) }));
    const message = message_of(() => model.load_state_dict(faulty));
    expect(message.match(/\(2000\): .* and \d+ more/g)).toHaveLength(3);
  });

  test('of shape is an error without strict too', () => {
    const load = () => new nn.Linear(1, 1).load_state_dict({ ...linear(1, 2), bias: tensor([1, 2]) }, false);
    expect(load).toThrow(/'bias' is \[2\]/);
  });

  test('is returned without strict, and the rest is loaded', () => {
    const layer = new nn.Linear(1, 1);
    const bias = layer.bias.item();
    const keys = layer.load_state_dict(
      { net: { weight: tensor([[5]]), extra: tensor(0) }, epoch: 1 },
      { strict: false },
    );
    expect(keys).toEqual({ missing_keys: ['bias'], unexpected_keys: ['extra'] });
    expect(values_of(layer)).toEqual([5, bias]);
  });
});

describe('the prefix', () => {
  const two = () => ({ model: linear(1, 2), ema: prefixed('module.', linear(3, 4)) });

  test.each([true, false])('must be chosen if several fit, with strict %s', (strict) => {
    expect(() => new nn.Linear(1, 1).load_state_dict(two(), strict)).toThrow("prefix: 'model.', 'ema.module.'");
  });

  test.each(['ema.module.', 'ema.module'])('%s passes through dicts and keys', (prefix) => {
    const layer = new nn.Linear(1, 1);
    expect(layer.load_state_dict(two(), { prefix })).toEqual(NOTHING_AMISS);
    expect(values_of(layer)).toEqual([3, 4]);
  });

  test.each([
    ['as many', {}],
    ['more', { 'teacher.1.bias': tensor([9]) }],
  ])('is none without strict if the keys fit as they stand, though another has %s', (_, extra) => {
    const model = new nn.Sequential(new nn.Linear(1, 1), new nn.Linear(1, 1));
    const state = { ...prefixed('0.', linear(1, 2)), ...prefixed('teacher.0.', linear(3, 4)), ...extra };
    expect(model.load_state_dict(state, false).unexpected_keys).toContain('teacher.0.weight');
    expect(values_of(model.at(0))).toEqual([1, 2]);
  });

  test('is told by shape, and passes through lists', () => {
    const layer = new nn.Linear(1, 1);
    layer.load_state_dict({ models: [new nn.Linear(2, 1).state_dict(), linear(3, 4)] });
    expect(values_of(layer)).toEqual([3, 4]);
  });

  test('may end in the middle of a name', () => {
    const layer = new nn.Linear(1, 1);
    layer.load_state_dict(prefixed('fc_', linear(3, 4)), { prefix: 'fc_' });
    expect(values_of(layer)).toEqual([3, 4]);
  });

  test('wrappers inside a name are passed over', () => {
    const model = new nn.Sequential(new nn.Linear(1, 1), new nn.Linear(1, 1));
    model.load_state_dict({ ...prefixed('0._orig_mod.', linear(1, 2)), ...prefixed('1.module.', linear(3, 4)) });
    expect(values_of(model)).toEqual([1, 2, 3, 4]);
  });

  test('a child that is really named module is not a wrapper', () => {
    const model = new nn.Sequential(new nn.Linear(1, 1));
    model.at(0).register_module('module', new nn.Linear(1, 1));
    model.load_state_dict({ ...prefixed('0.', linear(1, 2)), ...prefixed('0.module.', linear(3, 4)) });
    expect(values_of(model)).toEqual([1, 2, 3, 4]);
  });
});

describe('older files', () => {
  test('may lack num_batches_tracked', () => {
    expect(new Tiny().load_state_dict(without(weights, 'bn.num_batches_tracked'))).toEqual(NOTHING_AMISS);
  });

  test('may give a scalar one dimension', () => {
    const model = new Tiny();
    model.load_state_dict({ ...weights, 'bn.num_batches_tracked': weights['bn.num_batches_tracked'].view(1) });
    expect_weights(model);
  });

  test("may hold spectral norm's result in place of v", () => {
    const layer = new nn.Linear(1, 1, false);
    layer.load_state_dict({ weight: tensor([[1]]), weight_orig: tensor([[4]]), weight_u: tensor([1]) });
    expect(values_of(layer)).toEqual([1]);
  });
});

describe('weight norm', () => {
  const normed = () => ({ weight_g: tensor([[10]]), weight_v: tensor([[3, 4]]) });

  test('is folded, in preference to a stale weight', () => {
    const layer = new nn.Linear(2, 1, false);
    expect(layer.load_state_dict({ ...normed(), weight: tensor([[0, 0]]) })).toEqual(NOTHING_AMISS);
    expect_close(layer.weight, [6, 8]);
  });

  test.each([
    ['both parts', {}],
    ['both parts and the weight', { weight: [[1, 2]] }],
  ])('is left alone for a module that has %s', (_, { weight }) => {
    const state = { ...normed(), ...(weight && { weight: tensor(weight) }) };
    const module = new nn.Module();
    for (const [key, part] of Object.entries(state)) module.register_parameter(key, torch.zeros(part.shape));
    module.load_state_dict(state);
    expect(contents(module.state_dict())).toEqual(contents(state));
  });
});

test("spectral norm takes dimension 1 as the rows in a transposed convolution's subclass too", () => {
  class Up extends nn.ConvTranspose1d {}
  const layer = new Up(2, 2, 1, { bias: false });
  const weight_orig = tensor([1, 2, 4, 8]).view(2, 2, 1);
  layer.load_state_dict({ weight_orig, weight_u: tensor([1, 0]), weight_v: tensor([0, 1]) });
  expect_close(layer.weight, weight_orig.div(4));
});

test('a recurrent layer finds a weight that was deleted and registered again', () => {
  const gru = new nn.GRU(2, 2);
  const input = torch.randn(3, 2);
  const [expected] = gru.forward(input);
  for (const [name, parameter] of [...gru.named_parameters()]) {
    if (!name.includes('_ih_')) continue;
    delete gru[name];
    gru.register_parameter(name, parameter);
  }
  expect_close(gru.forward(input)[0], expected);
});

describe('the weights', () => {
  test('are copied and converted, and earlier views see them', () => {
    const layer = new nn.Linear(1, 1);
    const view = layer.weight.view(-1);
    const state = { weight: tensor([[2]], { dtype: 'int64' }), bias: tensor([3]) };
    layer.load_state_dict(state);
    state.bias.fill_(0);
    expect([view.item(), view.dtype, layer.forward(tensor([1])).item()]).toEqual([2, 'float32', 5]);
  });

  test('may be the ones that are being replaced', () => {
    const model = new nn.Sequential(new nn.Linear(1, 1, false), new nn.Linear(1, 1, false));
    const [first, second] = values_of(model);
    model.load_state_dict({ '0.weight': model.at(1).weight, '1.weight': model.at(0).weight });
    expect(values_of(model)).toEqual([second, first]);
  });

  test('stay tied in the model, where the last name wins', () => {
    const model = new nn.Sequential(new nn.Linear(1, 1, false), new nn.Linear(1, 1, false));
    model.at(1).weight = model.at(0).weight;
    model.load_state_dict({ '0.weight': tensor([[2]]), '1.weight': tensor([[3]]) });
    expect(model.forward(tensor([1])).item()).toBe(9);
    expect(() => model.load_state_dict({ '0.weight': tensor([[2]]) })).toThrow(/missing keys \(1\): '1.weight'/);
  });

  test('do not become tied because the file ties them', async () => {
    const model = new Tiny();
    await model.load(await checkpoint('views.pt'));
    model.emb.weight.zero_();
    expect(model.head.weight.data()).toEqual(weights['head.weight'].data());
  });

  test('are written through a parameter that is a view', () => {
    const base = torch.zeros([2, 2]);
    const module = new nn.Module();
    module.register_parameter('column', base.index(':', 1));
    module.load_state_dict({ column: tensor([1, 2]) });
    expect([...base.data()]).toEqual([0, 1, 0, 2]);
  });

  // The sanitized build keeps freed memory out of use.
  test.skipIf(globalThis.sanitized_instance)('take no more memory after a hundred loads', async () => {
    const bytes = await checkpoint('training.pth.tar');
    const cycle = async () => {
      const model = new Tiny();
      await model.load(bytes);
      model.save();
      model.dispose();
      return torch.memory();
    };
    const first = await cycle();
    for (let count = 0; count < 99; count += 1) await cycle();
    const last = await cycle();
    expect(last.bytes).toBeLessThanOrEqual(first.bytes);
    expect(last.heap_bytes).toBe(first.heap_bytes);
  });
});

test.each([
  ['a state dict that is not a dict', [tensor(1)], /state_dict/],
  ['an unknown option', [{}, { strickt: false }], /strickt/],
  ['a prefix that is not a string', [{}, { prefix: 1 }], /prefix/],
])('%s is a TypeError', (_, args, message) => {
  const load = () => new nn.Linear(1, 1).load_state_dict(...args);
  expect(load).toThrow(TypeError);
  expect(load).toThrow(message);
});
