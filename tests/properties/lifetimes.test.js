// Scopes, `keep`, `dispose`, clones, exceptions and weight updates in any order. A tensor gives its own values or says
// that it was freed, and a module gives what a new one with its weights would.
import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { expect, test } from 'vitest';

import { expect_close } from '../support/compare.js';
import { read_file } from '../support/files.js';
import { push_out } from '../support/parking.js';
import { first_output, LAYERS } from './layers.js';
import { for_each_seed } from './seeds.js';

const PROGRAM = await read_file('tests/programs/exported/small_network.pt2');
const [PROGRAM_INPUT] = torch.load_sync(await read_file('tests/programs/exported/calls.pt')).small_network.calls[0]
  .args;
const MODELS = [...LAYERS, [() => torch.export.load_sync(PROGRAM), PROGRAM_INPUT.shape]];
const MOST_DEPTH = 3;

class Holder extends nn.Module {
  stored = new Map();

  forward(body) {
    return body();
  }
}

class Thrown extends Error {}

/** The tensors and modules so far, with what each should hold. */
class World {
  /** `{ tensor, storage: { value }, depth, fate }`. Every element of a storage has its one value. */
  tensors = [];
  /** `{ module, make, input, weights }`. A weight is `{ values }`, and tied modules share one. */
  models = [];
  holder = new Holder();
  depth = 0;
  values_used = 0;

  constructor(random) {
    this.random = random;
  }

  add(tensor, storage) {
    this.tensors.push({ tensor, storage, depth: this.depth, fate: 'alive' });
  }

  alive = () => this.tensors.filter(({ fate }) => fate === 'alive');

  /** What is neither kept, stored nor returned may be freed from here on, though it need not be. */
  leave(returned) {
    const spared = new Set([...returned, ...this.holder.stored.values()]);
    for (const entry of this.alive().filter(({ depth }) => depth === this.depth)) {
      entry.depth -= 1;
      if (!spared.has(entry.tensor)) entry.fate = 'abandoned';
    }
    this.depth -= 1;
  }

  act(steps) {
    for (let step = 0; step < steps; step += 1) {
      const { random } = this;
      const kind = random.pick([ALWAYS, ON_TENSORS, ON_TENSORS, ON_MODELS, ON_MODELS]);
      const subject = random.pick(kind === ON_MODELS ? this.models : kind === ON_TENSORS ? this.alive() : [null]);
      if (subject === undefined) random.run_one(ALWAYS, this);
      else random.run_one(kind, this, subject);
    }
  }
}

function nest(world, run, ending) {
  if (world.depth === MOST_DEPTH) return;
  let returned = [];
  const body = () => {
    world.act(world.random.int(1, 10));
    ending?.();
    returned = world.alive().flatMap(({ tensor }) => (world.random.chance(30) ? [tensor] : []));
    return { nested: [new Set(returned)] };
  };
  world.depth += 1;
  try {
    run(body);
  } catch (error) {
    if (!(error instanceof Thrown || /broadcast/.test(error.message))) throw error;
  }
  world.leave(returned);
  world.random.log.push('end');
}

function check_tensor({ tensor, storage, fate }) {
  let values;
  try {
    values = [...new Set(tensor.data())];
  } catch (error) {
    if (fate === 'alive') throw error;
    return expect(error.message).toMatch(fate === 'disposed' ? /freed by dispose/ : /freed when the forward or scope/);
  }
  expect([fate === 'disposed', values]).toEqual([false, [storage.value]]);
}

const as_tensors = (weights) =>
  Object.fromEntries(Object.entries(weights).map(([key, { values, shape }]) => [key, torch.tensor(values, { shape })]));

function check_model({ module, make, input, weights }) {
  const twin = make();
  twin.load_state_dict(as_tensors(weights), { strict: false });
  const run = (own) => first_output(own, torch.tensor(input.values, { shape: input.shape }));
  expect_close(run(module), run(twin));
  twin.dispose();
}

const snapshot = (tensor) => ({ values: tensor.data(), shape: tensor.shape });
const map_weights = (weights, change) =>
  Object.fromEntries(Object.entries(weights).map(([key, weight]) => [key, change(weight)]));

const ALWAYS = {
  tensor(world) {
    const value = (world.values_used += 1);
    world.add(torch.full([world.random.pick([2, 2, 300, 80_000])], value), { value });
  },
  model(world) {
    const [make, shape] = world.random.pick(
      world.models.length > 0 && world.random.chance(50)
        ? world.models.map((model) => [model.make, model.input.shape])
        : MODELS,
    );
    const module = make();
    const floats = Object.entries(module.state_dict()).filter(([, tensor]) => tensor.dtype === 'float32');
    world.models.push({
      module,
      make,
      input: snapshot(torch.randn(shape)),
      weights: map_weights(Object.fromEntries(floats), snapshot),
    });
  },
  scope: (world) => nest(world, torch.scope),
  forward: (world) => nest(world, (body) => world.holder.forward(body)),
  'forward through C++': (world) =>
    nest(world, (body) => {
      const inner = new (class extends nn.Module {
        forward(input) {
          this.result = body();
          return input;
        }
      })();
      const outer = new nn.Sequential(inner);
      outer.forward(torch.ones(1));
      outer.dispose();
    }),
  'scope that throws': (world) =>
    nest(world, torch.scope, () => {
      throw new Thrown();
    }),
  'forward whose op throws': (world) =>
    nest(
      world,
      (body) => world.holder.forward(body),
      () => torch.ones(2).add(torch.ones(3)),
    ),
  'push out'(world) {
    if (world.random.chance(20)) push_out();
    else torch.memory();
  },
};

const ON_TENSORS = {
  view: (world, { tensor, storage }) => world.add(tensor.index('::2'), storage),
  clone: (world, { tensor, storage }) => world.add(tensor.clone(), { ...storage }),
  write: (world, { tensor, storage }) => {
    // Only a tensor with all of the storage can keep it uniform.
    if (tensor.stride(0) === 1) tensor.fill_((storage.value = world.values_used += 1));
  },
  keep(world, entry) {
    entry.tensor.keep();
    entry.depth = 0;
  },
  store: (world, { tensor }) => world.holder.stored.set(world.random.int(0, 2), tensor),
  dispose(world, entry) {
    entry.tensor.dispose();
    entry.fate = 'disposed';
  },
  read: (world) => check_tensor(world.random.pick(world.tensors)),
};

/** Picks a weight, and gives the module that owns it and its name there. */
function some_weight(world, { module, weights }) {
  const key = world.random.pick(Object.keys(weights));
  const path = key.split('.');
  const owner = new Map(module.named_modules()).get(path.slice(0, -1).join('.'));
  return { key, weight: weights[key], owner, name: path.at(-1) };
}

const halved = (values) => values.map((value) => value / 2 + 0.125);

const ON_MODELS = {
  run: (world, model) => check_model(model),
  'run without looking': (world, { module, input }) => module.forward(torch.randn(input.shape)),
  'write a weight'(world, model) {
    const { weight, owner, name } = some_weight(world, model);
    owner[name].div_(2).add_(0.125);
    weight.values = halved(weight.values);
  },
  'write a slice of the state dict'(world, model) {
    const { key, weight } = some_weight(world, model);
    model.module.state_dict()[key].index(0).fill_(0.25);
    weight.values = weight.values.slice().fill(0.25, 0, weight.values.length / weight.shape[0]);
  },
  'replace a weight'(world, model) {
    const { key, weight, owner, name } = some_weight(world, model);
    const { values, shape } = (model.weights[key] = { ...weight, values: halved(weight.values) });
    owner[name] = new nn[owner[name] instanceof nn.Parameter ? 'Parameter' : 'Buffer'](torch.tensor(values, { shape }));
  },
  'tie a weight'(world, model) {
    const { key, owner, name } = some_weight(world, model);
    const other = world.random.pick(world.models.filter(({ make }) => make === model.make));
    owner[name] = key.split('.').reduce((parent, part) => parent[part], other.module);
    model.weights[key] = other.weights[key];
  },
  load(world, { module, weights }) {
    for (const weight of Object.values(weights)) weight.values = halved(weight.values);
    module.load_state_dict(as_tensors(weights), { strict: false });
  },
  'fail to load'(world, model) {
    const state = map_weights(model.module.state_dict(), torch.zeros_like);
    state[some_weight(world, model).key] = torch.zeros(1, 2, 3, 4, 5);
    expect(() => model.module.load_state_dict(state)).toThrow(/shape/);
  },
  'clone the model': (world, model) =>
    world.models.push({
      ...model,
      module: model.module.clone(),
      weights: map_weights(model.weights, (own) => ({ ...own })),
    }),
  'dispose the model'(world, model) {
    model.module.dispose();
    world.models = world.models.filter((other) => other !== model);
    expect(() => model.module.forward(torch.zeros(model.input.shape))).toThrow(/freed by dispose/);
  },
};

test('no order of events gives stale or foreign data', () => {
  for_each_seed(80, (random) => {
    const world = new World(random);
    world.act(40);
    world.tensors.forEach(check_tensor);
    world.models.forEach(check_model);
    for (const { module } of [...world.models, { module: world.holder }]) module.dispose();
  });
});
