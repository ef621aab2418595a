// Makes up the inputs of a program that were not given. The demo runs this in a browser too.
import * as torch from 'torchlet';

import { dotted, type Input, may_vary, nest_inputs } from './inputs.js';
import { show_shape, UsageError } from './report.js';
import type { Leaves } from './tensors.js';

type Description = torch.export.ProgramDescription;
/** A value for each symbol in a program's sizes. */
type Sizes = Record<string, number>;

const USUAL_SIZE = 16;

/** The usual size for each symbol, as far as its range allows. */
export function usual_sizes({ ranges }: Description): Sizes {
  const within = ([least, most]: (number | null)[]): number =>
    Math.max(least ?? 0, Math.min(most ?? Infinity, USUAL_SIZE));
  return Object.fromEntries(Object.entries(ranges).map(([symbol, range]) => [symbol, within(range)]));
}

/** PyTorch derives an input's size only as in `(2 * s0) + 1`. */
function evaluate(size: number | string, sizes: Sizes): number {
  const value_of = (factor: string): number => (Object.hasOwn(sizes, factor) ? sizes[factor]! : Number(factor));
  const terms = String(size).replaceAll(/[()]/g, '').replaceAll(' - ', ' + -1 * ').split(' + ');
  const products = terms.map((term) => term.split(' * ').reduce((product, factor) => product * value_of(factor), 1));
  const total = products.reduce((sum, product) => sum + product);
  if (Number.isNaN(total)) throw new UsageError(`no input can be made up for the size ${size}`);
  return total;
}

/** The usual sizes, but for the symbols that the given tensors decide. */
function sizes_beside(description: Description, given: Leaves): Sizes {
  const sizes = usual_sizes(description);
  for (const { name, shape } of description.inputs) {
    given.get(dotted(name))?.shape.forEach((size, dim) => {
      const formula = shape?.[dim];
      if (typeof formula !== 'string') return;
      const symbol = formula.match(/\w+/g)?.find((word) => Object.hasOwn(sizes, word));
      if (symbol === undefined) return;
      const [at_zero, at_one] = [0, 1].map((value) => evaluate(formula, { ...sizes, [symbol]: value }));
      sizes[symbol] = Math.floor((size - at_zero!) / (at_one! - at_zero!));
    });
  }
  return sizes;
}

function invent({ dtype, shape, value }: Input, sizes: Sizes): torch.Tensor {
  if (!shape) return torch.tensor(evaluate(String(value), sizes), { dtype: 'int64' });
  const own = shape.map((size) => evaluate(size, sizes));
  // A one is a valid id in any table, and a mask of them hides nothing.
  return dtype === 'float32' ? torch.randn(own) : torch.ones(own, { dtype: dtype as torch.DType });
}

/** The program's arguments by name, with a list of those that were not given. */
export function invent_inputs(
  description: Description,
  given: Leaves,
  sizes = sizes_beside(description, given),
): { inputs: object; invented: string[] } {
  const made = description.inputs
    .filter((input) => may_vary(input) && !given.has(dotted(input.name)))
    .map((input) => [dotted(input.name), invent(input, sizes)] as const);
  return {
    inputs: nest_inputs(description.inputs, new Map([...given, ...made])),
    invented: made.map(([name, { shape }]) => `${name} ${show_shape(shape)}`),
  };
}
