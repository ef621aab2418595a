// Runs a case that PyTorch recorded through the TypeScript API, and finds the first difference.
import * as torch from 'torchlet';

import { LAYOUTS, layouts_of, make_inputs } from './layouts.js';
import { is_close } from './tolerance.js';

const { nn } = torch;

class Difference extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

function check_equal(kind, what, actual, expected) {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (got !== wanted) throw new Difference(kind, `${what} is ${got}, not ${wanted}`);
}

/** Beside these, and with no tensor at all, a whole number counts as a float, so a Python int has to be a BigInt. */
const NARROW = ['bool', 'uint8', 'int8'];

const needs_bigints = ({ layer, inputs }) =>
  !layer && (inputs.length === 0 || inputs.some(({ dtype }) => NARROW.includes(dtype)));

function decode(value, context) {
  const nested = (item) => decode(item, context);
  if (typeof value === 'number') return context.uses_bigints ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(nested);
  if ('input' in value) return context.tensors[value.input];
  if ('float' in value) return Number(value.float);
  if ('int' in value) return BigInt(value.int);
  if ('packed' in value) return new nn.utils.rnn.PackedSequence(...value.packed.map(nested));
  if ('dict' in value) return Object.fromEntries(Object.entries(value.dict).map(([key, item]) => [key, nested(item)]));
  const [name, args, { dict: kwargs }] = value.module;
  return new nn[name](...decode_arguments({ args, kwargs }, context));
}

const decode_arguments = ({ args, kwargs }, context) =>
  decode(Object.keys(kwargs).length > 0 ? [...args, { dict: kwargs }] : args, context);

function call_target(target, args) {
  const [place, ...path] = target.split('.');
  if (place !== 'Tensor') return path.reduce((owner, name) => owner[name], torch[place] ?? torch)(...args);
  const member = args[0][path[0]];
  return typeof member === 'function' ? member.call(...args) : member;
}

function check_tensor(what, actual, expected, is_random) {
  if (!(actual instanceof torch.Tensor)) throw new Difference('value', `${what} is not a tensor`);
  check_equal('value', `${what}'s dtype`, actual.dtype, expected.dtype);
  check_equal('value', `${what}'s shape`, actual.shape, expected.shape);
  if (is_random) return;

  const [got, wanted] = [actual.data(), expected.data];
  const is_float = wanted instanceof Float32Array;
  for (let at = 0; at < wanted.length; at += 1) {
    if (got[at] === wanted[at] || (is_float && is_close(got[at], wanted[at]))) continue;
    throw new Difference('value', `${what}[${at}] is ${got[at]}, not ${wanted[at]}`);
  }
}

function check_value(what, actual, expected, is_random) {
  if (expected?.dtype) {
    check_tensor(what, actual, expected, is_random);
  } else if (Array.isArray(expected) || expected?.packed) {
    const is_alike = expected.packed ? actual instanceof nn.utils.rnn.PackedSequence : Array.isArray(actual);
    if (!is_alike) throw new Difference('value', `${what} is not ${expected.packed ? 'packed' : 'an array'}`);
    const [got, wanted] = [[...actual], expected.packed ?? expected];
    check_equal('value', `${what}'s length`, got.length, wanted.length);
    wanted.forEach((item, index) => check_value(`${what}.${index}`, got[index], item, is_random));
  } else if (expected?.float !== undefined) {
    if (!is_close(actual, Number(expected.float))) check_equal('value', what, String(actual), expected.float);
  } else {
    check_equal('value', what, typeof actual === 'bigint' ? { int: String(actual) } : (actual ?? null), expected);
  }
}

/** Among equal elements any index is right, if it points at the value and is not picked twice. */
function check_picks(input, [values, indices], expected, dim) {
  check_tensor('values', values, expected[0]);
  check_tensor('indices', indices, expected[1], true);
  if (input.dim() === 0 || indices.numel() === 0) return check_tensor('indices', indices, expected[1]);

  const kept = indices.dim() < input.dim() ? indices.unsqueeze(dim) : indices;
  const rows_of = (tensor) => tensor.movedim(dim, -1).reshape(-1, tensor.size(dim));
  const [rows, picks] = [rows_of(input).float().tolist(), rows_of(kept).tolist()];
  const picked = rows_of(values.reshape(kept.shape)).float().tolist();
  const is_right = (row, at) =>
    new Set(row).size === row.length && row.every((index, place) => Object.is(rows[at][index], picked[at][place]));
  if (!picks.every(is_right)) throw new Difference('value', 'the indices do not point at the values');
}

/** Runs what PyTorch either ran or refused, and checks that we do the same. */
function attempt(run, error) {
  let result;
  try {
    result = run();
  } catch (thrown) {
    const is_crash = thrown instanceof WebAssembly.RuntimeError || !(thrown instanceof Error);
    if (is_crash) throw new Difference('crash', `crashed: ${thrown.stack ?? thrown}`);
    if (!error) throw new Difference('refused', `threw "${thrown.message}"`);
    return undefined;
  }
  if (error) throw new Difference('accepted', `gave a result where PyTorch raises "${error}"`);
  return result;
}

function check_inputs(recorded, tensors) {
  for (const [index, input] of recorded.inputs.entries()) {
    const changed = recorded.changes?.[index];
    if (input.view) continue;
    check_tensor(`afterwards, input ${index}`, tensors[index], changed ?? input, changed && recorded.random);
  }
}

/** Writes to the input, and sees whether the result follows. */
function check_aliasing(input, result, should_alias) {
  const snapshots = [0, 1].map((value) => {
    input.fill_(value);
    return result.data();
  });
  const does_alias = snapshots[0].some((value, at) => !Object.is(value, snapshots[1][at]));
  check_equal('value', 'whether the result aliases the input', does_alias, should_alias);
}

function replay_call(recorded, context, layout) {
  const args = decode_arguments(recorded, context);
  const run = context.run ? () => context.run(...context.tensors) : () => call_target(recorded.target, args);
  const result = attempt(run, recorded.error);
  if (recorded.error) return check_inputs(recorded, context.tensors);

  if ('picks_along' in recorded && Array.isArray(recorded.result)) {
    check_picks(args[0], result, recorded.result, recorded.picks_along);
  } else {
    check_value('result', result, recorded.result, recorded.random);
  }
  check_inputs(recorded, context.tensors);

  // Whether `reshape` or `contiguous` copies depends on the strides, and the imaginary part of a fill never changes.
  if ('aliases' in recorded && LAYOUTS[layout].has_own_strides && recorded.inputs[0].dtype !== 'complex64') {
    check_aliasing(context.tensors[0], result, recorded.aliases);
  }
}

function run_layer(module, recorded, context) {
  const { layer } = recorded;
  const state = module.state_dict();
  check_equal('value', 'the state dict', Object.keys(state), Object.keys(layer.state));
  const parameters = module.named_parameters().map(([name]) => name);
  check_equal('value', 'the list of parameters', parameters, layer.parameters);
  for (const [name, tensor] of Object.entries(layer.state)) {
    check_tensor(name, state[name], tensor, true);
    state[name].copy_(tensor.data);
  }

  if (layer.forward) {
    const args = decode_arguments(layer.forward, context);
    const result = attempt(() => module.train(layer.training).forward(...args), recorded.error);
    if (!recorded.error) check_value('result', result, recorded.result, recorded.random);
    check_inputs(recorded, context.tensors);
    for (const [name, tensor] of Object.entries(module.state_dict())) {
      check_tensor(`afterwards, ${name}`, tensor, layer.changes?.[name] ?? layer.state[name]);
    }
  }
  check_equal('repr', 'repr', module.toString(), layer.repr);
}

function replay_layer(recorded, context) {
  const construct = () => new nn[recorded.target.slice('nn.'.length)](...decode_arguments(recorded, context));
  let module;
  try {
    module = attempt(construct, recorded.layer.state ? undefined : recorded.error);
    if (module) run_layer(module, recorded, context);
  } catch (difference) {
    // Refusing a bad option at construction is as good as refusing it at the first call.
    if (module || !recorded.error || difference.kind !== 'refused') throw difference;
  } finally {
    module?.dispose();
  }
}

/**
 * Replays a case in every layout. Gives null, or how the first that differs does: its `kind` is `value`, `repr`,
 * `refused` (only we throw), `accepted` (only PyTorch does) or `crash`. `run`, if given, takes the
 * case's tensors and stands in for its target.
 */
export function replay(recorded, run) {
  for (const layout of layouts_of(recorded)) {
    try {
      torch.scope(() => {
        const context = { tensors: make_inputs(recorded.inputs, layout), uses_bigints: needs_bigints(recorded), run };
        (recorded.layer ? replay_layer : replay_call)(recorded, context, layout);
      });
    } catch (error) {
      const message = error instanceof Difference ? error.message : `the replay failed: ${error.stack}`;
      return { kind: error.kind ?? 'crash', message: layout === 'contiguous' ? message : `${layout}: ${message}` };
    }
  }
  return null;
}
