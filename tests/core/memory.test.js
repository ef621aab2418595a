import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

import { push_out } from '../support/parking.js';

const { rnn } = nn.utils;
const MEGABYTE = 2 ** 20;

class Runs extends nn.Module {
  forward(body, ...rest) {
    return body(this, ...rest);
  }
}

describe('forward and scope', () => {
  test('free their intermediates, and the error says how to keep one', () => {
    for (const run of [(body) => new Runs().forward(body), torch.scope]) {
      let escaped;
      const result = run(() => (escaped = torch.ones(2)).add(1));
      expect(result.tolist()).toEqual([2, 2]);
      expect(() => escaped.add(1)).toThrow(
        /freed when the forward or scope.*closures and #private fields need keep\(\)/,
      );
    }
  });

  test('leave only the result in memory, also after an exception', () => {
    const model = new Runs();
    const before = torch.memory();
    model.forward(() => torch.ones(100).add(1).sum()).dispose();
    expect(() => model.forward(() => torch.ones(100).add(torch.ones(3)))).toThrow(/broadcast/);
    expect(torch.memory()).toMatchObject({ tensors: before.tensors, bytes: before.bytes });
  });

  test('spare what is returned, stored, passed back or kept, at any depth', () => {
    const [model, other, cache] = [new Runs(), new Runs(), []];
    let kept;
    const result = model.forward((self, given) => {
      const make = (value) => torch.full([1, 1], value);
      kept = make(1).keep();
      self.state = { layers: [new Map([['h', new Set([make(2)])]])] };
      other.state = make(3);
      given.push(make(4));
      return { packed: rnn.pack_sequence([make(5)]) };
    }, cache);
    torch.scope(() => void (other.later = torch.full([1], 6)));

    const [[stored]] = model.state.layers[0].values();
    const survivors = [kept, stored, other.state, cache[0], result.packed.data, other.later];
    expect(survivors.map((tensor) => tensor.item())).toEqual([1, 2, 3, 4, 5, 6]);
  });

  test('an inner result that the outer forward drops is freed there', () => {
    let inner;
    new Runs().forward(() => {
      inner = new Runs().forward(() => torch.ones(1));
      return inner.add(1);
    });
    expect(() => inner.item()).toThrow(/freed/);
  });

  test('beside a large vocabulary, stored tensors live and memory stays flat', () => {
    const model = new Runs();
    model.vocabulary = Object.fromEntries(Array.from({ length: 30_000 }, (_, id) => [`word${id}`, id]));
    model.queue = Array.from({ length: 30_000 }, () => null);
    const step = (count) =>
      model.forward((self) => {
        self.vocabulary.word7 = torch.full([1], count).add(0);
        self.queue.push(torch.full([1], -count).add(0));
      });
    step(0);
    const before = torch.memory();
    for (let count = 1; count <= 3000; count += 1) {
      step(count);
      const taken = model.queue.pop();
      if (count % 100 === 0) expect([model.vocabulary.word7.item(), taken.item()]).toEqual([count, -count]);
    }
    expect(torch.memory().tensors).toBeLessThan(before.tensors + 10_000);
    expect(torch.memory().heap_bytes).toBeLessThan(before.heap_bytes + 8 * MEGABYTE);
    model.dispose();
  });
});

describe('without dispose', () => {
  test('a long loop inside one forward is bounded, and keeps what it still holds', () => {
    const before = torch.memory().heap_bytes;
    const [first, last] = new Runs().forward(() => {
      const start = torch.ones(MEGABYTE / 4);
      let state = start;
      for (let step = 0; step < 2000; step += 1) state = state.add(1);
      return [start, state];
    });
    expect([first.index(0).item(), last.index(-1).item()]).toEqual([1, 2001]);
    expect(torch.memory().heap_bytes - before).toBeLessThan(400 * MEGABYTE);
  });

  test('a deep model can read the results of all its blocks, though most have left wasm memory', () => {
    const block = new Runs();
    const total = new Runs().forward(() => {
      const results = [torch.zeros(MEGABYTE / 16)];
      while (results.length < 800) results.push(block.forward(() => results.at(-1).add(1)));
      return results.reduce((sum, result) => sum + result.index(-1).item(), 0);
    });
    expect(total).toBe((799 * 800) / 2);
  });

  test('tensors that left wasm memory come back whole, and views still alias', () => {
    const small = torch.arange(6).view(2, 3).T.clone();
    const base = torch.arange(0, 5000, 1, { dtype: 'float32' });
    const view = base.index('10::2');
    const layer = new nn.Linear(2, 2);
    const row = layer.weight.index(0);
    const convolved = nn.functional.conv1d(torch.tensor([[[1, 2]]]), torch.tensor([[[1]], [[10]]]));
    push_out();

    expect([small.stride(), small.tolist()[1]]).toEqual([
      [1, 3],
      [1, 4],
    ]);
    expect(convolved.view(-1).tolist()).toEqual([1, 2, 10, 20]);
    view.fill_(-1);
    row.fill_(7);
    push_out();
    expect(base.index('9:13').tolist()).toEqual([9, -1, 11, -1]);
    expect(layer.weight.tolist()[0]).toEqual([7, 7]);
  });

  test('a view outlives its module, and a tensor out of wasm can be disposed', () => {
    const layer = new nn.Linear(1, 2);
    const { bias } = layer.state_dict();
    const expected = bias.tolist();
    const dropped = torch.ones(1);
    push_out();
    layer.dispose();
    dropped.dispose();
    torch.memory();
    expect(bias.tolist()).toEqual(expected);
    expect(() => dropped.item()).toThrow(/freed by dispose/);
  });

  test('reading many tensors that had left wasm memory does not bring them all back at once', () => {
    const tensors = Array.from({ length: 1000 }, (_, index) => torch.full([MEGABYTE / 4], index));
    const into = new Float32Array(MEGABYTE / 4);
    expect(tensors.every((tensor, index) => tensor.data(into)[7] === index)).toBe(true);
    expect(torch.memory().bytes).toBeLessThan(600 * MEGABYTE);
    for (const tensor of tensors) tensor.dispose();
  });

  test('replacing a buffer at every step is bounded', () => {
    const model = new nn.Module();
    model.register_buffer('state', torch.zeros(MEGABYTE / 4));
    const before = torch.memory().heap_bytes;
    for (let step = 0; step < 1000; step += 1) {
      model.state = model.state.add(1);
      for (let count = 0; count < 300; count += 1) model.state.index(0);
    }
    expect(model.state.index(0).item()).toBe(1000);
    expect(torch.memory().heap_bytes - before).toBeLessThan(400 * MEGABYTE);
  });
});

describe('dispose', () => {
  test('frees a tensor at once, may be repeated, and spares its views', () => {
    const before = torch.memory();
    const base = torch.ones(1000);
    const view = base.index(0);
    expect(torch.memory()).toMatchObject({ tensors: before.tensors + 2, bytes: before.bytes + 4000 });
    base.dispose();
    base.dispose();
    expect(() => base.sum()).toThrow(/freed by dispose\(\)/);
    expect(() => view.add(base)).toThrow(/freed by dispose\(\)/);
    expect(view.item()).toBe(1);
    view[Symbol.dispose]();
    expect(torch.memory()).toMatchObject({ tensors: before.tensors, bytes: before.bytes });
  });

  test('frees a module with its children and parameters', () => {
    class Model extends nn.Module {
      gain = torch.scope(() => new nn.Parameter(torch.ones(100)));
      layers = new nn.Sequential(new nn.GRU(8, 8), new nn.Linear(8, 8));
    }
    const before = torch.memory();
    const model = new Model();
    const [gru] = model.layers;
    const weight = gru.weight_hh_l0;
    gru.flatten_parameters();
    model.dispose();
    model[Symbol.dispose]();
    expect(torch.memory().bytes).toBeLessThanOrEqual(before.bytes);
    expect(torch.memory().tensors).toBeLessThanOrEqual(before.tensors);
    expect(() => gru.forward(torch.ones(1, 8))).toThrow(/GRU was freed by dispose/);
    expect(() => model.parameters()).toThrow(/Model was freed by dispose/);
    expect(() => weight.sum()).toThrow(/its module's dispose/);
  });

  class Holder extends nn.Module {
    constructor(...items) {
      super();
      [this.first, this.second] = items;
    }
  }

  test("spares what is only in another module's field, which nothing has listed yet", () => {
    const [child, layer] = [new nn.Linear(1, 1), new nn.Linear(1, 1)];
    const other = new Holder(child, layer.weight);
    new Holder(child, layer).dispose();
    expect([other.first.forward(torch.ones(1)).shape, other.second.shape]).toEqual([[1], [1, 1]]);
    expect(() => layer.forward(torch.ones(1))).toThrow(/freed by dispose/);
  });

  test('works on a module whose child was disposed first', () => {
    const model = new Holder(new nn.Linear(1, 1));
    model.first.dispose();
    model.dispose();
    expect(() => model.parameters()).toThrow(/Holder was freed by dispose/);
  });

  test('spares a child or a weight that another module has', () => {
    const shared = new nn.Linear(1, 1);
    const tied = new nn.Linear(1, 1);
    const weight = (tied.weight = shared.weight);
    const [first, second] = [new nn.Sequential(shared, tied), new nn.Sequential(shared)];
    first.dispose();
    expect([second.forward(torch.ones(1)).shape, weight.shape]).toEqual([[1], [1, 1]]);

    shared.dispose();
    expect(() => second.forward(torch.ones(1))).toThrow(/Linear was freed by dispose/);
  });
});
