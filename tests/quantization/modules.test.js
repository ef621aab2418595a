// A quantized model as a module: its weights, its copies, its files and its memory.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { beforeEach, describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { read_file } from '../support/files.js';
import { error_of, int8_keys, int8_linear, rounded_weight, wave } from './rounding.js';

class Tagger extends nn.Module {
  constructor(words = 11, width = 6) {
    super();
    this.embed = new nn.Embedding(words, width);
    this.gru = new nn.GRU(width, width);
    this.norm = new nn.LayerNorm(width);
    this.head = new nn.Linear(width, words);
    this.head.weight = this.embed.weight;
  }

  forward(ids) {
    return this.head.forward(this.norm.forward(this.gru.forward(this.embed.forward(ids))[0]));
  }
}

const MATRICES = ['embed.weight', 'gru.weight_ih_l0', 'gru.weight_hh_l0', 'head.weight'];
const run = (model) => model.forward(torch.tensor([4n, 0n, 10n])).data();

beforeEach(() => torch.manual_seed(0));

describe('quantize_dynamic', () => {
  test('changes and returns the model, and a second call changes nothing', () => {
    const model = new Tagger();
    const float = run(model);
    expect(torch.quantize_dynamic(model)).toBe(model);
    expect(int8_keys(model)).toEqual(MATRICES);
    const output = run(model);
    expect(output).not.toEqual(float);
    expect(run(torch.quantize_dynamic(model))).toEqual(output);
  });

  test('with inplace false, leaves the model as it was', () => {
    const model = new Tagger();
    expect(int8_keys(torch.quantize_dynamic(model, { inplace: false }))).toEqual(MATRICES);
    expect(int8_keys(model)).toEqual([]);
  });

  test('takes classes and names, which stand for all that they hold', () => {
    const make = () => new nn.Sequential(new nn.Linear(2, 2), new nn.Sequential(new nn.Embedding(2, 2)));
    expect(int8_keys(torch.quantize_dynamic(make(), new Set([nn.Linear]), 'qint8'))).toEqual(['0.weight']);
    expect(int8_keys(torch.quantize_dynamic(make(), { qconfig_spec: ['1'] }))).toEqual(['1.0.weight']);
    expect(int8_keys(torch.quantize_dynamic(make(), []))).toEqual([]);
  });

  test.each([
    [[{ dtype: 'float16' }], /'dtype' must be 'qint8', got 'float16'/],
    [[{ bits: 4 }], /unknown argument 'bits'/],
    [[{ inplace: 1 }], /'inplace' must be a boolean/],
    [['gru'], /'qconfig_spec' must be an array/],
    [[[Array]], /'qconfig_spec' must be an array/],
    [[['gru', 'lstm']], /no submodule 'lstm'/],
  ])('refuses %j', (args, message) => {
    const model = new Tagger();
    expect(() => torch.quantize_dynamic(model, ...args)).toThrow(message);
    expect(int8_keys(model)).toEqual([]);
  });

  test('refuses what is not a live module', () => {
    expect(() => torch.quantize_dynamic(torch.zeros(2, 2))).toThrow(/'model' must be a module/);
    const model = new Tagger();
    model.dispose();
    expect(() => torch.quantize_dynamic(model)).toThrow(/dispose/);
  });

  test.each([NaN, -Infinity])('names a weight that holds %f, and changes nothing', (value) => {
    const model = new Tagger();
    model.gru.weight_hh_l0.index(17, 5).fill_(value);
    expect(() => torch.quantize_dynamic(model)).toThrow(/'gru.weight_hh_l0' holds a NaN or an infinity/);
    expect(int8_keys(model)).toEqual([]);
  });

  test('rounds initial weights alike, whether or not they have been read', () => {
    const unread = torch.quantize_dynamic(new Tagger());
    torch.manual_seed(0);
    const read = new Tagger();
    run(read);
    expect(run(unread)).toEqual(run(torch.quantize_dynamic(read)));
  });

  test('frees the floats, and reading a weight does not bring them back', () => {
    const layer = new nn.Linear(512, 512, false);
    torch.scope(() => void layer.forward(torch.ones(512)));
    const before = torch.memory().bytes;
    torch.quantize_dynamic(layer);
    torch.scope(
      () => void [layer.forward(torch.ones(512)), layer.weight.data(), `${layer.weight}`, layer.weight.sum()],
    );
    expect(before - torch.memory().bytes).toBeGreaterThan(0.74 * 512 * 512 * 4);
  });

  // The sanitized build keeps freed memory out of use.
  test.skipIf(globalThis.sanitized_instance)('lets sixty layers of 4 MB live in 100 MB', () => {
    const before = torch.memory().heap_bytes;
    const layers = Array.from({ length: 60 }, () => {
      const layer = new nn.Linear(1024, 1024, false);
      layer.weight = new nn.Parameter(torch.ones(1024, 1024));
      torch.scope(
        () => void [layer.forward(torch.ones(1024)), torch.quantize_dynamic(layer).forward(torch.ones(1024))],
      );
      return layer;
    });
    expect(torch.memory().heap_bytes - before).toBeLessThan(100e6);
    for (const layer of layers) layer.dispose();
  });

  test('shows in the repr', () => {
    expect(`${torch.quantize_dynamic(new nn.Sequential(new nn.Linear(2, 3), new nn.ReLU()))}`).toBe(
      'Sequential(\n  (0): Linear(in_features=2, out_features=3, bias=True, dtype=torch.qint8)\n  (1): ReLU()\n)',
    );
  });
});

describe('a quantized weight', () => {
  function make() {
    const layer = new nn.Linear(10, 9);
    const floats = layer.weight.clone();
    return [torch.quantize_dynamic(layer), rounded_weight(floats)];
  }

  test('reads as its rounded floats, through any view or op', () => {
    const [layer, rounded] = make();
    const readers = [
      (weight) => weight,
      (weight) => weight.index('3:5', '1::4'),
      (weight) => weight.index(-1, -1),
      (weight) => weight.T.mul(2),
      (weight) => weight.index(torch.tensor([8n, 1n])),
      (weight) => torch.cat([weight, weight]),
      (weight) => weight.softmax(0),
      (weight) => weight.sort(1)[0],
      (weight) => nn.functional.conv1d(wave(10, 4), weight.unsqueeze(-1)),
    ];
    for (const read of readers) expect_close(read(layer.weight), read(rounded));
    expect(int8_keys(layer)).toEqual(['weight']);
  });

  test.each([
    ['mul_', (weight) => weight.mul_(2)],
    ['a write to a view', (weight) => weight.index(2, '1:4').fill_(5)],
    ['copy_ of a typed array', (weight) => weight.copy_(wave(90).data())],
    ['copy_ of itself', (weight) => weight.index(':4').copy_(weight.index('5:'))],
    ['index_put_', (weight) => weight.index_put_([torch.tensor([1n, 7n])], torch.ones(10))],
    ['an initialiser', (weight) => nn.init.eye_(weight)],
  ])('turns float again at %s', (_, write) => {
    const [layer, rounded] = make();
    const input = wave(2, 10);
    layer.forward(input);
    write(layer.weight);
    write(rounded);
    expect(int8_keys(layer)).toEqual([]);
    expect_close(layer.forward(input), nn.functional.linear(input, rounded, layer.bias));
  });

  test('follows a change to its bias', () => {
    const [layer, rounded] = make();
    layer.forward(wave(10));
    layer.bias.fill_(5);
    expect_close(layer.forward(wave(10)), int8_linear(wave(10), rounded, layer.bias));
  });

  test('stays tied, in a clone too, which is independent', () => {
    const model = torch.quantize_dynamic(new Tagger());
    const output = run(model);
    const copy = model.clone();
    expect(int8_keys(copy)).toEqual(MATRICES);
    expect(run(copy)).toEqual(output);

    copy.embed.weight.fill_(2);
    expect(copy.head.weight.min().item()).toBe(2);
    expect(run(model)).toEqual(output);
  });

  test('may be transposed, tied to a transpose, or part of a larger tensor', async () => {
    const values = wave(8, 8);
    const make_three = (source) => {
      const layers = new nn.Sequential(
        new nn.Linear(8, 8, false),
        new nn.Linear(8, 8, false),
        new nn.Linear(8, 3, false),
      );
      layers.at(1).weight = new nn.Parameter(source.clone());
      layers.at(0).weight = new nn.Parameter(layers.at(1).weight.T);
      layers.at(2).weight = new nn.Parameter(source.clone().index('2:5'));
      return torch.quantize_dynamic(layers);
    };
    const model = make_three(values);
    expect_close(model.at(0).forward(values), int8_linear(values, values.T));
    expect(model.at(1).weight.data()).toEqual(model.at(0).weight.T.data());
    expect_close(model.at(2).forward(values), int8_linear(values, values.index('2:5')));

    const other = make_three(torch.ones(8, 8));
    await other.load(model.save());
    expect(other.forward(values).data()).toEqual(model.forward(values).data());
  });
});

describe('saving and loading', () => {
  test('a quarter of the size gives the same outputs', async () => {
    const model = new Tagger(300, 256);
    const float_size = model.save().length;
    const file = torch.quantize_dynamic(model).save();
    expect(file.length / float_size).toBeLessThan(0.26);

    const other = torch.quantize_dynamic(new Tagger(300, 256));
    expect(await other.load(file)).toEqual({ missing_keys: [], unexpected_keys: [] });
    expect(run(other)).toEqual(run(model));
    expect(other.save()).toEqual(file);
  });

  test('the state dict has int8 values and their scales, and loads under a prefix', () => {
    const model = torch.quantize_dynamic(new Tagger());
    const state = model.state_dict();
    expect([state['head.weight'].shape, state['head.weight.scale'].shape]).toEqual([
      [11, 6],
      [11, 1],
    ]);
    expect(state['head.weight'].float().mul(state['head.weight.scale']).data()).toEqual(model.head.weight.data());

    const other = torch.quantize_dynamic(new Tagger());
    other.load_state_dict({ epoch: 3, model: state });
    expect(run(other)).toEqual(run(model));
  });

  test('a float model says to quantize first, and is unchanged', async () => {
    const model = new Tagger();
    const output = run(model);
    const file = torch.quantize_dynamic(new Tagger()).save();
    for (const strict of [true, false])
      await expect(model.load(file, { strict })).rejects.toThrow(/int8.*quantize it first.*quantize_dynamic/);
    expect(run(model)).toEqual(output);
  });

  test('a float file is rounded as a quantized model loads it', async () => {
    const float = new Tagger();
    const model = torch.quantize_dynamic(new Tagger());
    await model.load(float.save());
    expect(int8_keys(model)).toEqual(MATRICES);
    expect(run(model)).toEqual(run(torch.quantize_dynamic(float)));
  });

  test('a quantized file decides which weights are int8', async () => {
    const saved = torch.quantize_dynamic(new Tagger(), [nn.GRU]);
    const model = torch.quantize_dynamic(new Tagger(), [nn.Linear]);
    await model.load(saved.save());
    expect(int8_keys(model)).toEqual(int8_keys(saved));
    expect(run(model)).toEqual(run(saved));
  });

  test.each([
    ['missing', undefined],
    ['misshapen', [5, 1]],
  ])('int8 values with %s scales are refused, even when not strict', (_, shape) => {
    const model = torch.quantize_dynamic(new Tagger());
    const output = run(model);
    const state = torch.quantize_dynamic(new Tagger()).state_dict();
    delete state['gru.weight_hh_l0.scale'];
    if (shape) state['gru.weight_hh_l0.scale'] = torch.ones(shape);
    expect(() => model.load_state_dict(state, { strict: false })).toThrow(/no 'gru.weight_hh_l0.scale' that fits/);
    expect(run(model)).toEqual(output);
  });

  test('a value of -128, which processors multiply differently, is refused', () => {
    const model = torch.quantize_dynamic(new nn.Linear(2, 1, false));
    const state = { weight: torch.tensor(Int8Array.of(5, -128)).view(1, 2), 'weight.scale': torch.ones(1, 1) };
    expect(() => model.load_state_dict(state)).toThrow(/'weight' holds -128/);
  });

  // The format must open for ever: never write this file again.
  test('a file from the first release still loads', async () => {
    const float = new Tagger();
    for (const parameter of float.parameters()) parameter.copy_(wave(...parameter.shape));
    const file = await read_file('tests/quantization/tagger.safetensors');
    const model = torch.quantize_dynamic(new Tagger());
    await model.load(file);

    for (const [name, parameter] of float.named_parameters()) {
      const loaded = Object.fromEntries(model.named_parameters())[name];
      expect_close(loaded, MATRICES.includes(name) ? rounded_weight(parameter) : parameter);
    }
    expect(error_of(torch.tensor(run(model)), torch.tensor(run(float)))).toBeLessThan(0.03);
    expect(model.save()).toEqual(file);
  });
});
