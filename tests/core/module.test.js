import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';

const names = (named) => named.map(([name]) => name);

class Block extends nn.Module {
  scale = new nn.Parameter(torch.ones(2));
  count = new nn.Buffer(torch.zeros(1));
  scratch = new nn.Buffer(torch.zeros(1), { persistent: false });
  linear = new nn.Linear(2, 2);
  plain = torch.zeros(3);

  forward(x) {
    this.count = this.count.add(1);
    return this.linear.forward(x).mul(this.scale);
  }
}

class Tied extends nn.Module {
  emb = new nn.Embedding(3, 2);
  head = new nn.Linear(2, 3, { bias: false });

  constructor() {
    super();
    this.head.weight = this.emb.weight;
  }
}

describe('the tree', () => {
  test('fields register themselves, in PyTorch’s order', () => {
    const model = new nn.Sequential(['first', new Block()], new nn.ReLU());
    expect(names(model.named_parameters())).toEqual(['first.scale', 'first.linear.weight', 'first.linear.bias']);
    expect(names(model.named_buffers())).toEqual(['first.count', 'first.scratch']);
    expect(names(model.named_modules())).toEqual(['', 'first', 'first.linear', '1']);
    expect(names(model.named_children())).toEqual(['first', '1']);
    expect(Object.keys(model.first.state_dict())).toEqual(['scale', 'count', 'linear.weight', 'linear.bias']);
  });

  test('listings take recurse, include_self and prefix', () => {
    const block = new Block();
    expect(block.parameters(false)).toEqual([block.scale]);
    expect(names(block.named_parameters({ recurse: false, prefix: 'a' }))).toEqual(['a.scale']);
    expect(names(block.named_parameters(false))).toEqual(['scale']);
    expect(block.buffers({ recurse: false })).toHaveLength(2);
    expect(block.modules(false)).toEqual([block.linear]);
    expect(names(block.named_modules('top', false))).toEqual(['top.linear']);
  });

  test('a parameter is one object, however it is reached', () => {
    const layer = new nn.GRU(1, 1);
    const [first] = layer.parameters();
    expect(first).toBeInstanceOf(nn.Parameter);
    expect(layer.weight_ih_l0).toBe(first);
    expect(layer.all_weights()[0]).toBe(first);
    for (let count = 0; count < 2000; count += 1) torch.zeros(1);
    expect(layer.parameters()[0]).toBe(first);
  });

  test('apply visits children before their parent', () => {
    const visited = [];
    new nn.Sequential(new Block(), new nn.ReLU()).apply((module) => visited.push(module.name()));
    expect(visited).toEqual(['Linear', 'Block', 'ReLU', 'Sequential']);
  });

  test('assignment replaces, ties and removes', () => {
    const tied = new Tied();
    expect(tied.head.weight).toBe(tied.emb.weight);
    expect(names(tied.named_parameters())).toEqual(['emb.weight']);
    expect(Object.keys(tied.state_dict())).toEqual(['emb.weight', 'head.weight']);

    tied.head = new nn.Identity();
    expect(String(tied)).toBe('Tied(\n  (emb): Embedding(3, 2)\n  (head): Identity()\n)');
    delete tied.head;
    expect(names(tied.named_children())).toEqual(['emb']);
    expect(() => (tied.emb.weight = 3)).toThrow(TypeError);
  });

  test('a buffer stays one when forward stores a plain tensor in its field', () => {
    const block = new Block();
    block.forward(torch.ones(2));
    block.forward(torch.ones(2));
    expect(block.state_dict().count.tolist()).toEqual([2]);
  });

  test('explicit registration makes properties, and its name wins', () => {
    class Gated extends nn.Module {
      before = new nn.ReLU();
      gate = this.register_module('reset', new nn.Linear(1, 1));
      constructor() {
        super();
        this.register_parameter('gain', torch.ones(1));
        this.register_buffer('unused', null);
      }
      reset() {
        throw new Error('the library must not call this');
      }
    }
    const model = new Gated();
    expect(Object.keys(model.clone().state_dict())).toEqual(['gain', 'reset.weight', 'reset.bias']);
    expect([model.gain.item(), model.unused, typeof model.reset]).toEqual([1, null, 'function']);

    model.gate = new nn.Tanh();
    expect(String(model)).toBe('Gated(\n  (before): ReLU()\n  (reset): Tanh()\n)');
    model.unregister_module('reset');
    expect([model.children().length, model.gate]).toEqual([1, undefined]);
    expect(() => model.unregister_module('reset')).toThrow(/no child 'reset'/);
    expect(() => model.register_module('a.b', new nn.ReLU())).toThrow(/dot/);
    expect(() => model.register_module('self', model)).toThrow(/cannot contain itself/);
  });

  test('containers index, grow and iterate', () => {
    const list = new nn.ModuleList([new nn.Linear(1, 1), new nn.Linear(1, 1)]).append(new nn.ReLU());
    expect([list.length, list.at(-1).name(), [...list][0]]).toEqual([3, 'ReLU', list.at(0)]);
    expect(String(list)).toBe(
      'ModuleList(\n  (0-1): 2 x Linear(in_features=1, out_features=1, bias=True)\n  (2): ReLU()\n)',
    );
    expect(() => list.at(3)).toThrow(RangeError);
    expect(() => list.forward(torch.ones(1))).toThrow(/ModuleList has no forward/);
    expect(() => new nn.Sequential(torch.ones(1))).toThrow(/must be a module/);
  });

  test('a subclass of a built-in keeps its behaviour under its own name', () => {
    class Doubled extends nn.Linear {
      extra = new nn.Parameter(torch.full([1], 2));
      forward(x) {
        return super.forward(x).mul(this.extra);
      }
    }
    const layer = new Doubled(1, 1, { bias: false });
    layer.weight.fill_(3);
    expect(new nn.Sequential(layer).forward(torch.ones(1)).item()).toBe(6);
    layer.reset();
    expect([layer.name(), names(layer.named_parameters())]).toEqual(['Doubled', ['weight', 'extra']]);
  });
});

describe('modes', () => {
  test('a new module is in eval mode, and train reaches every descendant', () => {
    class Noisy extends nn.Module {
      drop = new nn.Dropout(0.5);
    }
    const model = new Noisy();
    const run = () => [...model.drop.forward(torch.ones(1000)).data()];
    expect([model.training, model.is_training(), new Set(run())]).toEqual([false, false, new Set([1])]);
    expect(model.train().drop.training).toBe(true);
    expect(new Set(run())).toEqual(new Set([0, 2]));
    expect(model.eval().drop.training).toBe(false);
  });

  test('a recurrent layer drops out between layers only in training', () => {
    const gru = new nn.GRU(2, 3, { num_layers: 2, dropout: 1 });
    const outputs = () => [0, 1].map((value) => gru.forward(torch.full([2, 2], value))[0].tolist());
    expect(outputs()[0]).not.toEqual(outputs()[1]);
    gru.train();
    expect(outputs()[0]).toEqual(outputs()[1]);
  });

  test('to, zero_grad and is_serializable', () => {
    const layer = new nn.Linear(1, 1);
    expect(layer.to('cpu').to('float32').to({ dtype: 'float32' })).toBe(layer);
    expect(() => layer.to('cuda')).toThrow(/runs on the CPU in float32.*'cuda'/);
    expect([layer.zero_grad(), layer.is_serializable()]).toEqual([undefined, true]);
  });
});

describe('initial weights', () => {
  test('depend on the seed and the order of construction, not of reading', () => {
    const build = (read_first) => {
      torch.manual_seed(7);
      const layers = [new nn.Linear(3, 3), new nn.Linear(3, 3)];
      layers[read_first].weight.data();
      return layers.map((layer) => layer.weight.tolist());
    };
    expect(build(0)).toEqual(build(1));
    expect(build(0)[0]).not.toEqual(build(0)[1]);
  });

  test('reset_parameters redraws in place, which keeps ties', () => {
    const tied = new Tied();
    const before = tied.emb.weight.tolist();
    tied.head.reset_parameters();
    expect(tied.emb.weight.tolist()).not.toEqual(before);
    expect(tied.emb.weight).toBe(tied.head.weight);
  });
});

describe('clone', () => {
  test('copies a field whose key is a symbol, and refuses a subclass of Map', () => {
    const [model, key] = [new Block(), Symbol('key')];
    model[key] = [torch.ones(1)];
    const copy = model.clone();
    model[key][0].zero_();
    expect(copy[key][0].item()).toBe(1);

    model.words = new (class Vocabulary extends Map {})();
    expect(() => model.clone()).toThrow(/'Block.words', which is an instance of Vocabulary/);
  });

  test('is equal, independent, and keeps classes, ties and fields', () => {
    const model = new nn.Sequential(new Block(), new nn.GELU('tanh')).train();
    const [block] = model;
    block.settings = { sizes: [1, 2], lookup: new Map([['view', block.plain.index('1:')]]), owner: block.linear };
    const input = torch.tensor([1, -2]);
    const expected = model.forward(input);

    const copy = model.clone();
    for (const parameter of model.parameters()) parameter.zero_();
    block.settings.sizes.push(3);
    const [twin] = copy;
    expect_close(copy.forward(input), expected);
    expect([twin instanceof Block, twin.training, twin.settings.sizes]).toEqual([true, true, [1, 2]]);
    expect(twin.settings.owner).toBe(twin.linear);
    expect(Object.keys(twin.state_dict())).toEqual(Object.keys(block.state_dict()));

    twin.plain.fill_(5);
    expect([twin.settings.lookup.get('view').tolist(), block.plain.sum().item()]).toEqual([[5, 5], 0]);

    const tied = new Tied().clone();
    expect(tied.head.weight).toBe(tied.emb.weight);
  });

  test('refuses by name what it cannot copy', () => {
    class Closure extends nn.Module {
      activation = (x) => x;
    }
    class Private extends nn.Module {
      #state = 0;
      forward() {
        return this.#state;
      }
    }
    expect(() => new nn.Sequential(new Closure()).clone()).toThrow(/'Sequential.0.activation', which is a function/);
    expect(() => new Private().clone()).toThrow(/'Private.#state'/);
  });
});

describe('a subclass of a built-in follows its fields', () => {
  const input = () => torch.tensor([-1, 2]);

  test('when a weight is replaced after a call', () => {
    class Shifted extends nn.Linear {
      bias = new nn.Parameter(torch.tensor([5]));
    }
    const layer = new Shifted(2, 1);
    layer.weight.zero_();
    expect(layer.forward(input()).item()).toBe(5);
    layer.bias = new nn.Parameter(torch.tensor([7]));
    expect(layer.forward(input()).item()).toBe(7);
  });

  test('when a child is replaced or deleted after a call', () => {
    class Steps extends nn.Sequential {
      first = new nn.Identity();
      second = new nn.ReLU();
    }
    const steps = new Steps();
    expect([steps.length, steps.forward(input()).tolist()]).toEqual([2, [0, 2]]);
    steps.second = new nn.Hardtanh();
    expect(steps.forward(input()).tolist()).toEqual([-1, 1]);
    delete steps.second;
    expect([steps.length, steps.forward(input()).tolist()]).toEqual([1, [-1, 2]]);
  });

  test('when one has the name of an option, or of the mode', () => {
    class Strided extends nn.Conv1d {
      stride = 2;
      training = true;
    }
    const layer = new Strided(1, 1, 1);
    expect([layer.forward(torch.ones(1, 4)).shape, layer.options().stride()]).toEqual([[1, 2], [2]]);
    expect([layer.is_training(), layer.eval().training]).toEqual([true, false]);
  });

  test('and so does a plain container that is given one', () => {
    const [inner, dictionary] = [new nn.Sequential(new nn.Identity()), new nn.ModuleDict()];
    const outer = new nn.Sequential(inner);
    outer.forward(input());
    inner.last = dictionary.last = new nn.ReLU();
    expect([outer.forward(input()).tolist(), dictionary.keys()]).toEqual([[0, 2], ['last']]);
  });
});

describe('forward', () => {
  test('of a built-in cannot be assigned, but is a key like any other', () => {
    expect(() => (new nn.ReLU().forward = (x) => x)).toThrow(/ReLU: forward cannot be assigned/);
    const steps = new nn.Sequential(['forward', new nn.ReLU()]);
    expect(steps.forward(torch.tensor(-1)).item()).toBe(0);
  });

  test('gets its arguments untouched, through a Sequential too', () => {
    class Passer extends nn.Module {
      forward(value) {
        return value;
      }
    }
    const value = new Date();
    expect(new nn.Sequential(new nn.Sequential(new Passer()), new Passer()).forward(value)).toBe(value);
  });

  test('must be a synchronous method', () => {
    class Arrow extends nn.Module {
      forward = (x) => x;
    }
    class Later extends nn.Module {
      async forward(x) {
        return x;
      }
    }
    expect(() => new Arrow()).toThrow(/forward must be a method/);
    expect(() => new Later().forward(1)).toThrow(/forward must be synchronous/);
    expect(() => new nn.Module().forward()).toThrow(/no forward/);
  });

  test('hooks see and replace inputs and outputs, inside containers too', () => {
    const model = new nn.Sequential(new nn.Sequential(new nn.ReLU()), new nn.Identity());
    const relu = model.at(0).at(0);
    const seen = [];
    const handles = [
      relu.register_forward_pre_hook((_, [x]) => x.neg()),
      relu.register_forward_hook((module, [x], output) => void seen.push(module, x, output)),
      relu.register_forward_hook((_, __, output) => output.add(10)),
    ];
    expect(model.forward(torch.tensor([1, -2])).tolist()).toEqual([10, 12]);
    expect([seen[0], seen[1].tolist(), seen[2].tolist()]).toEqual([relu, [-1, 2], [0, 2]]);

    for (const handle of handles) handle.remove();
    expect(model.forward(torch.tensor([1, -2])).tolist()).toEqual([1, 0]);
  });
});
