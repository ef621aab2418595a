// Chains of views and writes, against a model in which a tensor is a list of places in a shared array.
import * as torch from 'torchlet';
import { expect, test } from 'vitest';

import { push_out } from '../support/parking.js';
import { for_each_seed } from './seeds.js';

const { conv2d, linear } = torch.nn.functional;
const MODULUS = 61; // Keeps every sum exact in every dtype.
const MOST_ELEMENTS = 3000;

const product = (sizes) => sizes.reduce((a, b) => a * b, 1);
const range = (length) => Array.from({ length }, (_, at) => at);
const strides_of = (shape) => shape.map((_, dim) => product(shape.slice(dim + 1)));
const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

function indices_of(shape) {
  const strides = strides_of(shape);
  return range(product(shape)).map((at) => shape.map((size, dim) => Math.floor(at / strides[dim]) % size));
}

const values_of = ({ cells, places }) => places.map((place) => cells[place]);
const fresh = (tensor, shape, values) => ({ tensor, shape, cells: values, places: range(values.length) });

/** `source_index` says which element of `base` each of the view's is. */
function view_of(base, tensor, shape, source_index) {
  const strides = strides_of(base.shape);
  const places = indices_of(shape).map((index) => base.places[dot(source_index(index), strides)]);
  return { tensor, shape, cells: base.cells, places };
}

/** Whether strides could step through these places in this shape, which is when PyTorch makes a view. */
function has_strides(places, shape) {
  const steps = strides_of(shape).map((stride, dim) => (shape[dim] > 1 ? places[stride] - places[0] : 0));
  return indices_of(shape).every((index, at) => places[at] === places[0] + dot(index, steps));
}

function regrouped(random, count) {
  const shape = [];
  for (let rest = count; rest > 1 || shape.length === 0; rest /= shape.at(-1)) {
    shape.push(shape.length < 3 ? random.pick(range(rest + 1).filter((size) => rest % size === 0)) : rest);
  }
  return shape;
}

function new_base(random, dtype) {
  const is_convolved = dtype === 'float32' && random.chance(50);
  const shape = random.list(is_convolved ? 4 : random.int(1, 4), () => random.int(1, 5));
  if (random.chance(30)) shape[random.int(0, shape.length - 1)] = 19;
  const values = random.list(product(shape), () => random.int(0, MODULUS - 1));
  const tensor = torch.tensor(new Float32Array(values), { shape, dtype });
  // A convolution's result is kept in another order than its strides say.
  const unchanged = () => conv2d(tensor, torch.eye(shape[1]).view(shape[1], shape[1], 1, 1));
  return fresh(is_convolved ? unchanged() : tensor, shape, values);
}

/** Each takes a tensor with at least one dimension, and one of those. */
const VIEWS = {
  permute(random, base) {
    const order = random.shuffle(range(base.shape.length));
    const shape = order.map((dim) => base.shape[dim]);
    return view_of(base, base.tensor.permute(order), shape, (index) =>
      order.map((_, dim) => index[order.indexOf(dim)]),
    );
  },
  slice(random, base, dim) {
    const start = random.int(0, base.shape[dim] - 1);
    const [stop, step] = [random.int(start + 1, base.shape[dim]), random.int(1, 3)];
    const tensor = base.tensor.index(...range(dim).map(() => ':'), `${start}:${stop}:${step}`);
    const shape = base.shape.with(dim, Math.ceil((stop - start) / step));
    return view_of(base, tensor, shape, (index) => index.with(dim, start + index[dim] * step));
  },
  select(random, base, dim) {
    const at = random.int(0, base.shape[dim] - 1);
    const tensor = random.chance(50) ? base.tensor.select(dim, at) : base.tensor.unbind(dim)[at];
    return view_of(base, tensor, base.shape.toSpliced(dim, 1), (index) => index.toSpliced(dim, 0, at));
  },
  expand(random, base, dim) {
    const shape = base.shape.toSpliced(dim, 0, random.int(1, 2));
    return view_of(base, base.tensor.unsqueeze(dim).expand(shape), shape, (index) => index.toSpliced(dim, 1));
  },
  unfold(random, base, dim) {
    const [size, step] = [random.int(1, base.shape[dim]), random.int(1, 3)];
    const shape = [...base.shape.with(dim, Math.floor((base.shape[dim] - size) / step) + 1), size];
    const source_index = (index) => index.slice(0, -1).with(dim, index[dim] * step + index.at(-1));
    return view_of(base, base.tensor.unfold(dim, size, step), shape, source_index);
  },
  diagonal(random, base) {
    if (base.shape.length < 2) return { ...base, tensor: base.tensor.detach() };
    const shape = [...base.shape.slice(2), Math.min(base.shape[0], base.shape[1])];
    return view_of(base, base.tensor.diagonal(), shape, (index) => [index.at(-1), index.at(-1), ...index.slice(0, -1)]);
  },
  reshape(random, base) {
    const shape = regrouped(random, base.places.length);
    if (has_strides(base.places, shape)) {
      return { ...base, shape, tensor: base.tensor[random.pick(['view', 'reshape'])](shape) };
    }
    expect(() => base.tensor.view(shape)).toThrow(/view/);
    return fresh(base.tensor.reshape(shape), shape, values_of(base));
  },
  contiguous(random, base) {
    const tensor = base.tensor.contiguous();
    const is_contiguous = base.places.every((place, at) => place === base.places[0] + at);
    return is_contiguous ? { ...base, tensor } : fresh(tensor, base.shape, values_of(base));
  },
};

function store(target, values) {
  target.places.forEach((place, at) => (target.cells[place] = values[at]));
}

/** Something of the target's shape to read from, which often shares its memory. */
function source_for(random, target, known) {
  const others = known.filter(({ shape }) => String(shape) === String(target.shape));
  const permuted = target.shape.length > 0 ? VIEWS.permute(random, target) : target;
  return random.pick(String(permuted.shape) === String(target.shape) ? [...others, permuted] : others);
}

/** A write that reads memory that it overwrites may be refused, but must otherwise read the old values. */
function combine(target, source, write, formula) {
  const [old, given] = [values_of(target), values_of(source)];
  try {
    write(target.tensor, source.tensor);
  } catch (error) {
    if (source.cells === target.cells && /overlap|memory/.test(error.message)) return;
    throw error;
  }
  store(
    target,
    old.map((value, at) => formula(value, given[at])),
  );
}

const WRITES = {
  fill_(random, target) {
    const value = random.int(0, MODULUS - 1);
    target.tensor.fill_(value);
    store(
      target,
      target.places.map(() => value),
    );
  },
  'copy_ from an array'(random, target) {
    const values = target.places.map(() => random.int(0, MODULUS - 1));
    target.tensor.copy_(new Float32Array(values));
    store(target, values);
  },
  copy_: (random, target, known) =>
    combine(
      target,
      source_for(random, target, known),
      (to, from) => to.copy_(from),
      (_, value) => value,
    ),
  add_: (random, target, known) =>
    combine(
      target,
      source_for(random, target, known),
      (to, from) => to.add_(from).remainder_(BigInt(MODULUS)),
      (a, b) => (a + b) % MODULUS,
    ),
  masked_fill_: (random, target, known) =>
    combine(
      target,
      source_for(random, target, known),
      (to, from) => to.masked_fill_(from.gt(30), 7),
      (a, b) => (b > 30 ? 7 : a),
    ),
  index_put_(random, target) {
    if (target.shape.length === 0) return;
    const row = random.int(0, target.shape[0] - 1);
    target.tensor.index_put_([torch.tensor([row], { dtype: 'int64' })], 3);
    const written = view_of(target, null, target.shape.slice(1), (index) => [row, ...index]);
    store(
      written,
      written.places.map(() => 3),
    );
  },
};

/** Reads by the paths that cache, or that know of hidden layouts, as well as plainly. */
function expect_agreement(random, entry) {
  const { tensor, shape } = entry;
  const values = values_of(entry);
  expect(tensor.shape).toEqual(shape);
  const is_float = tensor.dtype === 'float32';
  if (is_float && shape.length === 2) {
    const sums = range(shape[0]).map((row) =>
      values.slice(row * shape[1], (row + 1) * shape[1]).reduce((a, b) => a + b),
    );
    expect(linear(torch.ones(shape[1]), tensor).tolist()).toEqual(sums);
  }
  expect((random.chance(50) ? tensor.add(0) : tensor).data().join()).toBe(values.join());
}

test.each([
  ['float32', 120],
  ['int64', 25],
  ['uint8', 25],
])('views of %s see every write to their storage, and no other', (dtype, seeds) => {
  for_each_seed(seeds, (random) => {
    const known = [new_base(random, dtype), new_base(random, dtype)];
    for (let step = 0; step < 40; step += 1) {
      const entry = random.pick(known);
      if (random.chance(55) && entry.shape.length > 0) {
        const view = random.run_one(VIEWS, random, entry, random.int(0, entry.shape.length - 1));
        if (view.places.length <= MOST_ELEMENTS && view.shape.length <= 6) known.push(view);
      } else if (new Set(entry.places).size === entry.places.length) {
        random.run_one(WRITES, random, entry, known);
      }
      if (random.chance(30)) expect_agreement(random, random.pick(known));
      if (random.chance(2)) push_out();
    }
    for (const entry of known) expect_agreement(random, entry);
  });
});
