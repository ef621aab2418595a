// Reads a program's inputs from files, and nests them as its `forward` wants them.
import type * as torch from 'torchlet';

import { UsageError } from './report.js';
import { type Leaves, load_values, pick_named } from './tensors.js';

export type Input = torch.export.ValueDescription;

/** The steps of a path such as `batch['ids'][0]`. */
const steps_of = (path: string): (string | number)[] =>
  [...path.matchAll(/^[^[]+|\['(.*?)'\]|\[(\d+)\]/g)].map(
    ([name, key, index]) => key ?? (index ? Number(index) : name),
  );

export const dotted = (path: string): string => steps_of(path).join('.');

/** Any other was fixed at export. */
export const may_vary = (input: Input): boolean => input.shape !== undefined || input.is_dynamic === true;

export const input_names = (inputs: Input[]): string[] => inputs.filter(may_vary).map(({ name }) => dotted(name));

/** Reads each `FILE` or `NAME=FILE`. Lone tensors that name no input fill the rest in order. */
export async function read_inputs(specifications: string[], inputs: Input[]): Promise<Leaves> {
  const names = input_names(inputs);
  const refuse = (problem: string): never => {
    throw new UsageError(`${problem}; the program takes ${names.join(', ')}`);
  };

  const given: Leaves = new Map();
  const unnamed: torch.Tensor[] = [];
  for (const specification of specifications) {
    const name = names.find((own) => specification.startsWith(`${own}=`));
    const path = specification.slice(name === undefined ? 0 : name.length + 1);
    const file = await load_values(path);
    const [only] = file.size === 1 ? file.values() : [];
    if (name !== undefined && !only) throw new UsageError(`${path} must hold one tensor, not ${file.size}`);

    const named = name === undefined ? pick_named(file, names, 'input') : new Map([[name, only!]]);
    if (named.size === 0) unnamed.push(only ?? refuse(`no name in ${path} is an input's`));
    for (const [own, tensor] of named) {
      if (given.has(own)) refuse(`'${own}' was given twice`);
      given.set(own, tensor);
    }
  }

  const open = names.filter((name) => !given.has(name));
  if (unnamed.length > open.length) refuse('too many inputs');
  unnamed.forEach((tensor, at) => given.set(open[at]!, tensor));
  return given;
}

function value_of(input: Input, given: Leaves): unknown {
  if (!may_vary(input)) return input.value;
  const name = dotted(input.name);
  const tensor = given.get(name);
  if (!tensor) throw new UsageError(`no ${input.shape ? 'tensor' : 'number'} was given for the input '${name}'`);
  return input.shape ? tensor : tensor.item();
}

/** The program's arguments by name. */
export function nest_inputs(inputs: Input[], given: Leaves): object {
  const named = Object.create(null) as Record<string | number, unknown>;
  for (const input of inputs) {
    const steps = steps_of(input.name);
    let holder = named;
    steps.slice(0, -1).forEach((step, at) => {
      holder = (holder[step] ??= typeof steps[at + 1] === 'number' ? [] : Object.create(null)) as typeof named;
    });
    holder[steps.at(-1)!] = value_of(input, given);
  }
  return named;
}
