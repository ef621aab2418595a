// What each argument of a good call is replaced with.
import * as torch from 'torchlet';

import { Recipe, tensor, TensorRecipe } from './recipes.js';

const INT64_MAX = 2n ** 63n - 1n;
const DTYPES = ['float32', 'int64', 'int32', 'uint8', 'int8', 'bool', 'complex64'];

function cycle() {
  const list = [];
  list.push(list);
  return list;
}

/** No argument of any op takes these. */
export const FOREIGN = [
  new Recipe('a symbol', () => Symbol('x')),
  new Recipe('a Map', () => new Map()),
  new Recipe('an array that holds itself', cycle),
  new Recipe('2n ** 64n', () => 2n ** 64n),
  tensor([2]).with({ layout: 'freed' }),
];

export const NOT_INTEGERS = [NaN, 1.5, Infinity];
export const INTEGERS = [
  0,
  1,
  -1,
  2,
  3,
  7,
  -7,
  65536,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32,
  -(2 ** 32),
  2 ** 53,
  INT64_MAX,
  -INT64_MAX - 1n,
];
const FLOATS = [0, -1, 1e-30, 1e10, 1e300, -1e300, -Infinity];

/** One of each type, whatever the argument's own. */
export const OF_EVERY_TYPE = [
  ...[null, true, 1, 0.5, 'text', '', [], [1], [[1]], [null], tensor([]), tensor([2], 'int64'), [tensor([2])]],
  new Recipe('a function', () => () => 1),
  new Recipe('an object', () => ({})),
  new Recipe('a typed array', () => new Float32Array(2)),
  new Recipe('a module', () => new torch.nn.Identity()),
];

function awkward_tensors(good) {
  const { shape, dtype } = good;
  const resized = shape.flatMap((size, dim) => [0, 1, size + 1].map((other) => shape.with(dim, other)));
  const reshaped = [[], [0], [1], shape.slice(1), [1, ...shape], [...shape, 2], Array(12).fill(1)];
  // Empty, so they take no memory, but sizes and strides that are worked out from them may overflow.
  const vast = [2 ** 30].flatMap((size) =>
    shape.length < 2
      ? []
      : [
          shape
            .map(() => 1)
            .with(0, 0)
            .with(-1, size),
          shape
            .map(() => 1)
            .with(0, size)
            .with(-1, 0),
        ],
  );
  const fills = {
    float32: [NaN, Infinity, -1, 0, 1e30],
    int64: [-1, 0, 5, -99, 2 ** 31, 2 ** 32, INT64_MAX, -INT64_MAX - 1n],
  };
  return [
    ...[...resized, ...reshaped, ...vast].map((other) => good.with({ shape: other })),
    ...DTYPES.filter((other) => other !== dtype).map((other) => good.with({ dtype: other })),
    ...(fills[dtype] ?? []).map((fill) => good.with({ fill })),
    ...['strided', 'expanded'].map((layout) => good.with({ layout })),
  ];
}

function awkward_lists(good, types) {
  const item_types = types.map((type) => ({ ...type, is_list: false }));
  const ends = [...new Set([0, good.length - 1])].filter((at) => at in good);
  return [
    good.slice(1),
    [...good, good[0]],
    Array(13).fill(good[0]),
    ...ends.flatMap((at) => awkward_values(good[at], item_types).map((item) => good.with(at, item))),
    ...(good.length > 1 ? awkward_values(good[0], item_types).map((item) => good.map(() => item)) : []),
  ];
}

/** A PackedSequence is plain data, so its parts may contradict each other. */
function awkward_sequences(good) {
  const parts = [tensor([5, 1]), tensor([3], 'int64'), tensor([2], 'int64'), tensor([2], 'int64')];
  return parts.flatMap((part, at) =>
    awkward_tensors(part).map(
      (other) =>
        new Recipe(`a PackedSequence whose part ${at} is ${other.text}`, () => {
          const [data, batch_sizes] = good.make();
          const order = torch.tensor([0n, 1n]);
          return new torch.nn.utils.rnn.PackedSequence(...[data, batch_sizes, order, order].with(at, other.make()));
        }),
    ),
  );
}

/** Values of an argument's own `types`, near the `good` one, if it was given. */
export function awkward_values(good, types) {
  if (good instanceof TensorRecipe) return awkward_tensors(good);
  if (Array.isArray(good)) return awkward_lists(good, types);
  return types.flatMap(({ base, choices }) => {
    if (base === 'PackedSequence') return good ? awkward_sequences(good) : [];
    if (base === 'Index')
      return [...INTEGERS, '::0', '::-1', '4294967296:', ':9223372036854775807:9223372036854775807', '...', ':::'];
    if (base === 'float' || base === 'Scalar') return [...INTEGERS, ...NOT_INTEGERS, ...FLOATS];
    if (base === 'int' || base === 'Any') return INTEGERS;
    return (
      { bool: [true, false], str: choices ?? ['->', 'ii', 'i,j->k', '...,...', '\0'], ScalarType: DTYPES }[base] ?? []
    );
  });
}

/** The arguments with every size at one place in a shape changed alike, so that they may still agree. */
export function resized_together(args) {
  const resize = (value, dim, size) => {
    if (Array.isArray(value)) return value.map((item) => resize(item, dim, size));
    const has_dim = value instanceof TensorRecipe && value.shape.at(dim) !== undefined;
    return has_dim ? value.with({ shape: value.shape.with(dim, size) }) : value;
  };
  return [0, 1, -1, -2].flatMap((dim) => [0, 1, 9].map((size) => resize(args, dim, size)));
}
