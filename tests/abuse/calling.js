// Makes one call of a target from recipes, and says what came of it.
import * as torch from 'torchlet';

import { fault_in } from './faults.js';
import { dispose_modules_made, make, text_of } from './recipes.js';

const { nn } = torch;
const PLACES = { torch, functional: nn.functional, init: nn.init, rnn: nn.utils.rnn };
const MOST_ELEMENTS_COMPARED = 4096;

/** Those without a default go by position, and the others by name. */
function arrange(fields, values) {
  const [by_position, by_name] = [[], {}];
  for (const [at, { name, fallback, passing }] of fields.entries()) {
    if (fallback === null && passing !== 'by_name' && by_position.length === at) by_position.push(values[at]);
    else if (values[at] !== undefined) by_name[name] = values[at];
  }
  return Object.keys(by_name).length > 0 ? [...by_position, by_name] : by_position;
}

export function construct({ name, fields, option_count }, values) {
  return new nn[name](...arrange(fields.slice(0, option_count), values));
}

function invoke(target, values, change) {
  const { place, name, method, fields, option_count } = target;
  if (place === 'property') return Reflect.get(torch.Tensor.prototype, name, values[0]);
  if (place === 'method') return torch.Tensor.prototype[name].call(...arrange(fields, values));
  if (place !== 'nn') return (PLACES[place] ?? torch[place])[name](...arrange(fields, values));

  const layer = construct(target, values);
  try {
    change?.apply(layer);
    String(layer);
    return digest(layer[method](...arrange(fields.slice(option_count), values.slice(option_count))));
  } finally {
    layer.dispose();
  }
}

/** Reads all of a result, since some are computed only then, and gives text that equal results share. */
function digest(result) {
  if (Array.isArray(result) || result instanceof nn.utils.rnn.PackedSequence) return [...result].map(digest).join(';');
  if (!(result instanceof torch.Tensor)) return String(result);
  return `${result.shape}:${result.numel() > MOST_ELEMENTS_COMPARED ? '' : result.data()}`;
}

/**
 * Gives `{ result }`, or `{ refusal }`, or `{ fault }`. `change` is done to a layer once it is constructed.
 * A fault that `is_fatal` leaves the instance in no state to go on.
 */
export function attempt(target, { args, change }) {
  try {
    const result = torch.scope(() => {
      torch.manual_seed(0);
      return digest(invoke(target, make(args), change));
    });
    return { result };
  } catch (thrown) {
    const fault = fault_in(thrown);
    const is_fatal = !(thrown instanceof Error) || thrown instanceof WebAssembly.RuntimeError;
    return fault ? { fault, is_fatal } : { refusal: thrown.message };
  } finally {
    dispose_modules_made();
  }
}

export function describe_call({ place, name, method, fields }, { args, change }) {
  const given = fields.flatMap((field, at) => (args[at] === undefined ? [] : `${field.name}: ${text_of(args[at])}`));
  return `${place}.${name}${method ? `.${method}` : ''}(${given.join(', ')})${change ? ` after ${change.text}` : ''}`;
}
