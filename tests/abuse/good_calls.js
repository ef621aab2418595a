// Finds calls that a target accepts, by guessing from its signature. Abuse reaches furthest from a call that works.
import * as torch from 'torchlet';

import { Recipe, tensor } from './recipes.js';

const { nn } = torch;
const GUESSES = 600;
const GUESSES_PER_OPTION = 12;
const MOST_CALLS = 2;

const ATTENDED = tensor([3, 2, 4]);
const SQUARE = tensor([4, 4]);

/** Arguments that guessing would not find, by the target's name. */
const HINTS = {
  affine_grid: { theta: tensor([2, 2, 3]), size: [2, 1, 3, 3] },
  affine_grid_generator: { theta: tensor([2, 3, 4]), size: [2, 1, 2, 3, 3] },
  convolution: { stride: [1], padding: [1], dilation: [1], output_padding: [0], groups: 1, bias: null },
  embedding_bag: { input: tensor([2, 2], 'int64'), weight: SQUARE },
  multi_head_attention_forward: {
    ...{ query: ATTENDED, key: ATTENDED, value: ATTENDED, embed_dim_to_check: 4, num_heads: 2, dropout_p: 0 },
    ...{ in_proj_weight: tensor([12, 4]), in_proj_bias: tensor([12]), bias_k: null, bias_v: null },
    ...{ out_proj_weight: SQUARE, out_proj_bias: null },
  },
  FractionalMaxPool3d: { kernel_size: 2, output_size: 2, input: tensor([1, 2, 4, 4, 4]) },
  Transformer: {
    d_model: 4,
    nhead: 2,
    num_encoder_layers: 1,
    num_decoder_layers: 1,
    dim_feedforward: 4,
    src: ATTENDED,
    tgt: ATTENDED,
  },
};

const packed = (size) =>
  new Recipe('a PackedSequence', () => nn.utils.rnn.pack_sequence([torch.ones(3, size), torch.ones(2, size)]));

function module_for(name, size) {
  const kind = /^(en|de)coder_layer$/.test(name)
    ? `Transformer${name[0].toUpperCase()}${name[1]}coderLayer`
    : 'Identity';
  return new Recipe(`a ${kind}`, () => (kind === 'Identity' ? new nn.Identity() : new nn[kind](size, 1, size)));
}

/** A generator of choices that is the same at each run. */
export function chooser(seed) {
  let state = seed;
  return (choices) => {
    state = (state * 48271) % 0x7fffffff;
    return choices[state % choices.length];
  };
}

/** Most tensors of one guess are cubes of one `size` and `rank`, and such shapes fit most rules. */
function guess_value(field, type, context) {
  const { choose, size, rank, dtype } = context;
  const one = (base) => guess_value(field, { base }, context);
  if (type.is_list) {
    const length = type.length || choose([1, 2, rank, Math.max(rank - 2, 1)]);
    if (field.name.startsWith('dim') && type.base === 'int') return Array.from({ length }, (_, dim) => dim);
    return Array(length).fill(one(type.base));
  }
  switch (type.base) {
    case 'Tensor': {
      const shape = Array(choose([rank, rank, rank, rank, 0, 1, 1, 2, 3])).fill(size);
      const by_name = /ind|offsets|lengths|repeats/.test(field.name) ? 'int64' : /mask|cond/.test(field.name) && 'bool';
      return tensor(shape, by_name || choose([dtype, dtype, 'float32']));
    }
    case 'int':
    case 'Any':
      return choose([size, size, size, 2, 1, 1, 0, -1]);
    case 'float':
    case 'Scalar':
      return choose([0.5, 1, 2]);
    case 'bool':
      return choose([true, false]);
    case 'str':
      return choose(type.choices ?? ['...', 'relu']);
    case 'ScalarType':
      return choose(['float32', 'int64']);
    case 'Device':
      return 'cpu';
    case 'Index':
      return choose([0, '1:', tensor([size], 'int64')]);
    case 'PackedSequence':
      return packed(size);
    case 'Module':
      return module_for(field.name, size);
    case 'tuple':
      return Array(type.items.length).fill(one('Tensor'));
    default:
      return null;
  }
}

const guess_field = (field, context) => guess_value(field, context.choose(field.types), context);

/** Gives each argument that has a default a value too, where one is accepted. */
function with_options(fields, args, context, accepts) {
  return fields.reduce((accepted, field, at) => {
    for (let guess = 0; guess < GUESSES_PER_OPTION && accepted[at] === undefined; guess += 1) {
      const fuller = accepted.with(at, guess_field(field, context));
      if (accepts(fuller)) return fuller;
    }
    return accepted;
  }, args);
}

/** Up to `MOST_CALLS` lists of recipes for which `accepts` holds, of different ranks. A `seed` gives others. */
export function find_good_calls({ name, fields }, accepts, seed) {
  const choose = chooser(seed);
  const hints = HINTS[name] ?? {};
  const by_rank = new Map();
  for (let guess = 0; guess < GUESSES && by_rank.size < MOST_CALLS; guess += 1) {
    const rank = choose([1, 2, 3, 4, 5]);
    if (by_rank.has(rank)) continue;
    // The usual arguments come first.
    const dtype = guess < GUESSES / 8 ? 'float32' : choose(['float32', 'float32', 'int64', 'complex64']);
    const context = { choose, rank, dtype, size: choose(rank > 3 ? [2, 3] : [2, 3, 4]) };
    const is_given = (field) => field.fallback === null || (guess > GUESSES / 8 && choose([true, false, false]));
    const args = fields.map((field) => {
      if (field.name in hints) return hints[field.name];
      return is_given(field) ? guess_field(field, context) : undefined;
    });
    if (accepts(args)) by_rank.set(rank, by_rank.size === 0 ? args : with_options(fields, args, context, accepts));
  }
  return [...by_rank.values()];
}
