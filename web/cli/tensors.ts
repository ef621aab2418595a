// Tensors by name, in nested values and in files.
import * as torch from 'torchlet';

export type Leaves = Map<string, torch.Tensor>;

/** What is in nested arrays and objects, by dotted names that start with `name`. */
function leaves_of(value: unknown, name: string): [string, unknown][] {
  if (typeof value !== 'object' || value === null || value instanceof torch.Tensor) return [[name, value]];
  if (ArrayBuffer.isView(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => leaves_of(item, name === '' ? key : `${name}.${key}`));
}

export const find_tensors = (value: unknown): Leaves =>
  new Map(leaves_of(value, '').filter((leaf): leaf is [string, torch.Tensor] => leaf[1] instanceof torch.Tensor));

function as_tensor(leaf: unknown): torch.Tensor | undefined {
  if (leaf instanceof torch.Tensor) return leaf;
  if (typeof leaf === 'bigint' || Number.isSafeInteger(leaf)) return torch.tensor(leaf as number, { dtype: 'int64' });
  return typeof leaf === 'number' || typeof leaf === 'boolean' ? torch.tensor(leaf) : undefined;
}

/** Like `find_tensors`, for a program's inputs and outputs: a number among them becomes a tensor. */
export function find_values(value: unknown, name = ''): Leaves {
  const found: Leaves = new Map();
  for (const [path, leaf] of leaves_of(value, name)) {
    const tensor = as_tensor(leaf);
    if (tensor) found.set(path, tensor);
  }
  return found;
}

export const load_values = async (file: string): Promise<Leaves> => find_values(await torch.load<unknown>(file));

/**
 * Those of `names` that a file has, each under its own name or by its position: `input`, `input.1`, `output_0`.
 * A key that is one of the names, as in `forward(input1, input2)`, never counts as a position.
 */
export function pick_named(file: Leaves, names: string[], kind: 'input' | 'output'): Leaves {
  const picked: Leaves = new Map();
  for (const [position, name] of names.entries()) {
    const by_position = ['.', '_', ''].map((separator) => `${kind}${separator}${position}`);
    if (position === 0) by_position.push(kind);
    const key = [name, ...by_position.filter((own) => !names.includes(own))].find((own) => file.has(own));
    if (key !== undefined) picked.set(name, file.get(key)!);
  }
  return picked;
}

export const describe_tensors = (tensors: Leaves): { name: string; dtype: string; shape: number[] }[] =>
  [...tensors].map(([name, { dtype, shape }]) => ({ name, dtype, shape }));

export const count_elements = (tensors: Leaves): number =>
  [...tensors.values()].reduce((sum, tensor) => sum + tensor.numel(), 0);
