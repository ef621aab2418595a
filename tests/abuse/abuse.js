// Abuses one target: every argument of a few good calls is spoilt in every way, and then some pairs of them.
import * as torch from 'torchlet';

import { awkward_values, FOREIGN, INTEGERS, NOT_INTEGERS, OF_EVERY_TYPE, resized_together } from './awkward.js';
import { construct } from './calling.js';
import { chooser, find_good_calls } from './good_calls.js';
import { make, tensor, text_of } from './recipes.js';

const PAIRS = 60;

const takes_only = ({ types }, ...bases) => types.every(({ base }) => bases.includes(base));
const first_replaced = (good, value) => (Array.isArray(good) && good.length > 0 ? good.with(0, value) : value);

/** Calls with an argument that is not of its type. Those that no reading could excuse `must_refuse`. */
function* mistyped_calls({ fields, is_overloaded }, args) {
  for (const [at, field] of fields.entries()) {
    const is_integer = takes_only(field, 'int') && !is_overloaded;
    const refused = [...FOREIGN, ...(is_integer ? NOT_INTEGERS.map((value) => first_replaced(args[at], value)) : [])];
    for (const value of refused) yield { args: args.with(at, value), must_refuse: true };
    for (const value of OF_EVERY_TYPE) yield { args: args.with(at, value) };
  }
}

/** A layer's options and tensors can be replaced after its constructor has checked them. */
function changes_to_layer(target, args, awkward) {
  const assignment = (name, value, wrap) => ({
    text: `${name} = ${text_of(value)}`,
    apply: (layer) => (layer[name] = wrap(make(value))),
  });
  const options = target.fields
    .slice(0, target.option_count)
    .flatMap(({ name }, at) => awkward[at].map((value) => assignment(name, value, (made) => made)));

  const layer = construct(target, make(args.slice(0, target.option_count)));
  const tensors = [...layer.named_parameters(false), ...layer.named_buffers(false)].flatMap(([name, own]) => {
    const wrap = (made) => made && new own.constructor(made);
    return [null, ...awkward_values(tensor(own.shape, own.dtype))].map((value) => assignment(name, value, wrap));
  });
  layer.dispose();
  return [...options, ...tensors];
}

function* awkward_calls(target, args, choose) {
  const awkward = target.fields.map((field, at) => awkward_values(args[at], field.types));
  for (const [at, values] of awkward.entries()) for (const value of values) yield { args: args.with(at, value) };
  for (const resized of resized_together(args)) yield { args: resized };
  if (target.place === 'nn') {
    for (const change of torch.scope(() => changes_to_layer(target, args, awkward))) yield { args, change };
  }

  const places = [...awkward.keys()].filter((at) => awkward[at].length > 0);
  const spoil = (given, at) => given.with(at, choose(awkward[at]));
  for (let pair = 0; pair < PAIRS && places.length > 1; pair += 1) {
    yield { args: spoil(spoil(choose([args, args, choose(resized_together(args))]), choose(places)), choose(places)) };
  }
}

/** Reports an integer that counts only by its low 32 bits: 2³² + n acts as n does, and 2³⁰ + n does not. */
function check_wrapping({ fields }, args, { run, report }) {
  for (const [at, field] of fields.entries()) {
    const good = [args[at]].flat()[0];
    if (!takes_only(field, 'int') || !INTEGERS.includes(good) || field.name === 'seed') continue;
    const plus = (offset) => ({ args: args.with(at, first_replaced(args[at], good + offset)) });
    const [same, near, wrapped] = [0, 2 ** 30, 2 ** 32].map((offset) => run(plus(offset)).result);
    if (wrapped === same && near !== same) report(plus(2 ** 32), `acted as if ${field.name} were ${good}`);
  }
}

/**
 * `run(call)` makes a call and reports any fault of its own; `report(call, fault)` is for the others.
 * Says whether any good call was found to start from.
 */
export function abuse(target, seed, { run, report }) {
  const good_calls = find_good_calls(target, (args) => 'result' in run({ args }), seed);
  const choose = chooser(seed);

  for (const call of mistyped_calls(target, good_calls.at(-1) ?? target.fields.map(() => undefined))) {
    if ('result' in run(call) && call.must_refuse) report(call, 'was accepted');
  }
  for (const args of good_calls) {
    for (const call of awkward_calls(target, args, choose)) run(call);
    check_wrapping(target, args, { run, report });
  }
  return good_calls.length > 0;
}
