// The part of the API that is written by hand in web/. Members are found by reflection, so new ones need no listing.
import { readFileSync } from 'node:fs';

import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { FOREIGN, INTEGERS, NOT_INTEGERS, OF_EVERY_TYPE } from './awkward.js';
import { fault_in } from './faults.js';
import { dispose_modules_made, make, Recipe, tensor, text_of } from './recipes.js';
import { list_targets } from './targets.js';

const { nn } = torch;
const PROGRAM = readFileSync(new URL('../programs/exported/fixed.pt2', import.meta.url));

const disposed = (value) => (value.dispose(), value);
const recipes = (makers) => Object.entries(makers).map(([text, maker]) => new Recipe(text, maker));

class Model extends nn.Module {
  layer = new nn.Linear(2, 2);
  gain = new nn.Parameter(torch.ones(2));
  forward(x) {
    return this.layer.forward(x).mul(this.gain);
  }
}

/** Each is some function's right first argument, which lets a wrong second one be reached. */
const PLAUSIBLE = [
  ...[0, 'layer', [1, 2], tensor([2])],
  ...recipes({
    'a function': () => () => undefined,
    'a module': () => new nn.ReLU(),
    'a state dict': () => ({ weight: torch.ones(2, 2) }),
    'a checkpoint': () => torch.save({ weight: torch.ones(2, 2) }),
  }),
];

const OPTION_NAMES = [
  'shape',
  'dtype',
  'prefix',
  'strict',
  'recurse',
  'signal',
  'persistent',
  'max_memory',
  'threads',
  'simd',
];
const ODD_OBJECTS = recipes({
  'a freed module': () => disposed(new nn.Linear(2, 2)),
  'an object with no prototype': () => Object.create(null),
  'a sparse array': () => Array(3),
  'a DataView': () => new DataView(new ArrayBuffer(8)),
  'a detached array': () => {
    const array = new Float32Array(2);
    structuredClone(array, { transfer: [array.buffer] });
    return array;
  },
});
const VALUES = [
  undefined,
  '__proto__',
  'a.b',
  ...INTEGERS,
  ...NOT_INTEGERS,
  ...OF_EVERY_TYPE,
  ...FOREIGN,
  ...ODD_OBJECTS,
];
const NAMED = OPTION_NAMES.flatMap((name) =>
  [NaN, -1, [2 ** 32 + 2], [1.5], 'text', FOREIGN[0], ODD_OBJECTS[1]].map(
    (value) => new Recipe(`{ ${name}: ${text_of(value)} }`, () => ({ [name]: make(value) })),
  ),
);
const ARGUMENT_LISTS = [
  ...[...VALUES, ...NAMED, ...PLAUSIBLE].flatMap((value) => [[value], [value, PLAUSIBLE[5]]]),
  ...VALUES.flatMap((value) => [[[value]], [[['key', value]]]]),
  ...PLAUSIBLE.flatMap((first) => [...VALUES, ...NAMED].map((value) => [first, value])),
];

/** One example of each fault of `call`. */
async function faults_of(name, call, argument_lists = ARGUMENT_LISTS) {
  const faults = new Map();
  for (const args of argument_lists) {
    try {
      const result = call(...make(args));
      if (result instanceof Promise) await result;
      if (result instanceof nn.Module) result.dispose();
    } catch (thrown) {
      const fault = fault_in(thrown);
      if (fault && !faults.has(fault)) faults.set(fault, `${name}(${args.map(text_of).join(', ')}) ${fault}`);
    }
    dispose_modules_made();
  }
  return [...faults.values()];
}

const generated = new Set(list_targets().map(({ place, name }) => `${place}.${name}`));
const is_class = (name) => /^[A-Z]/.test(name);

const FUNCTIONS = Object.entries({
  torch,
  export: torch.export,
  nn,
  rnn: nn.utils.rnn,
  Embedding: nn.Embedding,
  EmbeddingBag: nn.EmbeddingBag,
  Transformer: nn.Transformer,
}).flatMap(([place, owner]) =>
  Object.entries(owner)
    .filter(([name, value]) => typeof value === 'function' && !generated.has(`${place}.${name}`))
    // One body of code serves all the Options classes.
    .filter(([name]) => !name.endsWith('Options') || name === 'Conv2dOptions')
    .map(([name, own]) => [`${place}.${name}`, is_class(name) ? (...args) => new own(...args) : own]),
);

test.each(FUNCTIONS)('%s takes or clearly refuses anything', async (name, call) => {
  expect(await faults_of(name, call)).toEqual([]);
});

const RECEIVERS = {
  Tensor: () => torch.ones(2),
  Model: () => new Model(),
  Linear: () => new nn.Linear(2, 2),
  Sequential: () => new nn.Sequential(['layer', new nn.ReLU()]),
  ModuleDict: () => new nn.ModuleDict({ layer: new nn.ReLU() }),
  ParameterList: () => new nn.ParameterList([torch.ones(2)]),
  ParameterDict: () => new nn.ParameterDict({ layer: torch.ones(2) }),
  ExportedProgram: () => torch.export.load_sync(PROGRAM),
  LinearOptions: () => new nn.LinearOptions(2, 2),
};

/** Its methods and accessors, each as a function of the receiver and arguments. */
function members_of(example) {
  const members = new Map();
  for (let owner = example; owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const [name, { value, get, set }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      const is_op =
        example instanceof torch.Tensor && name !== 'copy_' && generated.has(`${get ? 'property' : 'method'}.${name}`);
      if (is_op || name === 'constructor' || name.startsWith('_') || members.has(name)) continue;
      if (typeof value === 'function') members.set(name, (self, ...args) => self[name](...args));
      else if (get) members.set(name, (self, given) => (set ? (self[name] = given) : self[name]));
    }
  }
  return members;
}

test.each(Object.entries(RECEIVERS))('every member of a %s leaves it whole', async (kind, make_receiver) => {
  const faults = [];
  for (const [name, member] of members_of(make_receiver())) {
    // What Module defines is tried in full on a user's class, and briefly on the rest.
    const is_brief = kind !== 'Model' && name !== 'forward' && name in nn.Module.prototype;
    const call = async (...args) => {
      const receiver = make_receiver();
      try {
        await member(receiver, ...args);
      } finally {
        if (name !== 'dispose') String(receiver);
        receiver.dispose?.();
      }
    };
    faults.push(
      ...(await faults_of(`${kind}.${name}`, call, is_brief ? [[], ...PLAUSIBLE.map((own) => [own])] : undefined)),
    );
  }
  expect(faults).toEqual([]);
});

test('a sparse array of billions is refused at once', () => {
  expect(() => torch.zeros(Array(2 ** 32 - 1))).toThrow(RangeError);
});

test.each(Object.entries(RECEIVERS).slice(0, -1))('a freed %s says so', async (kind, make_receiver) => {
  const freed = disposed(make_receiver());
  const faults = [];
  for (const [name, member] of members_of(make_receiver())) {
    const call = (...args) => member(freed, ...args);
    faults.push(...(await faults_of(`${kind}.${name}`, call, [[], ...PLAUSIBLE.map((own) => [own])])));
  }
  expect(faults).toEqual([]);
  expect(() => String(freed)).toThrow(/was freed/);
});
