// Tensors by name, on their way between files and a program's nested inputs and outputs.
import * as torch from 'torchlet';

import { UsageError } from './report.js';

export type Leaves = Map<string, torch.Tensor>;
type Input = torch.export.ValueDescription;

/** The tensors in a nested value, by dotted names that start with `name`. */
export function find_tensors(value: unknown, name = '', found: Leaves = new Map()): Leaves {
  if (value instanceof torch.Tensor) return found.set(name, value);
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return found;
  for (const [key, item] of Object.entries(value)) find_tensors(item, name === '' ? key : `${name}.${key}`, found);
  return found;
}

/** The steps of a path such as `batch['ids'][0]`. */
const steps_of = (path: string): (string | number)[] =>
  [...path.matchAll(/^[^[]+|\['(.*?)'\]|\[(\d+)\]/g)].map(
    ([name, key, index]) => key ?? (index ? Number(index) : name),
  );

export const dotted = (path: string): string => steps_of(path).join('.');

/** A tensor in a file goes by its own name, or by its position: `input`, `input.1`, `output_0`. */
export function look_up(
  file: Leaves,
  name: string,
  kind: 'input' | 'output',
  position: number,
): torch.Tensor | undefined {
  const names = [
    name,
    ...['.', '_', ''].map((separator) => `${kind}${separator}${position}`),
    ...(position === 0 ? [kind] : []),
  ];
  return names.map((own) => file.get(own)).find(Boolean);
}

/** Reads each `FILE` or `NAME=FILE`. Lone tensors without a name fill the program's inputs in order. */
export async function read_inputs(specifications: string[], inputs: Input[]): Promise<Leaves> {
  const names = inputs.filter((input) => input.shape).map((input) => dotted(input.name));
  const given: Leaves = new Map();
  const unnamed: torch.Tensor[] = [];
  for (const specification of specifications) {
    const name = names.find((own) => specification.startsWith(`${own}=`));
    const tensors = find_tensors(
      await torch.load<unknown>(specification.slice(name === undefined ? 0 : name.length + 1)),
    );
    const [only] = tensors.size === 1 ? tensors : [];
    if (name !== undefined && !only) throw new UsageError(`${specification} must hold one tensor, not ${tensors.size}`);

    if (name !== undefined) given.set(name, only![1]);
    else if (only && !names.includes(only[0])) unnamed.push(only[1]);
    else for (const [key, tensor] of tensors) given.set(key, tensor);
  }

  const open = names.filter((name) => !given.has(name));
  if (unnamed.length > open.length) throw new UsageError(`too many inputs: the program takes ${names.join(', ')}`);
  unnamed.forEach((tensor, at) => given.set(open[at]!, tensor));
  return given;
}

/** The program's arguments by name, nested as it wants them. `fallback` makes a tensor that was not given. */
export function nest_inputs(inputs: Input[], given: Leaves, fallback?: (input: Input) => torch.Tensor): object {
  const named = Object.create(null) as Record<string | number, unknown>;
  let position = 0;
  for (const input of inputs) {
    let value = input.value;
    if (input.shape) {
      value = look_up(given, dotted(input.name), 'input', position++) ?? fallback?.(input);
      if (!value) throw new UsageError(`no tensor was given for the input '${dotted(input.name)}'`);
    } else if (input.is_dynamic) {
      value = (given.get(dotted(input.name)) ?? fallback?.(input))?.item();
      if (value === undefined) throw new UsageError(`no number was given for the input '${dotted(input.name)}'`);
    }

    const steps = steps_of(input.name);
    let holder = named;
    steps.slice(0, -1).forEach((step, at) => {
      holder = (holder[step] ??= typeof steps[at + 1] === 'number' ? [] : Object.create(null)) as typeof named;
    });
    holder[steps.at(-1)!] = value;
  }
  return named;
}
