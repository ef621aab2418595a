// Arguments as recipes, which can be printed, and made afresh for each call.
import * as torch from 'torchlet';

/** A value that is not plain data, with the text to show for it. */
export class Recipe {
  constructor(text, make) {
    Object.assign(this, { text, make });
  }
}

const LAYOUTS = {
  dense: (tensor) => tensor,
  /** Every other element of a larger storage, from its second. */
  strided: (tensor) => torch.stack([tensor, tensor], -1).select(-1, 1),
  /** All its elements are one. */
  expanded: (tensor) => tensor.flatten().narrow(0, 0, 1).reshape([]).expand(tensor.shape),
  freed: (tensor) => (tensor.dispose(), tensor),
};

export class TensorRecipe {
  /** Without a `fill`, floats lie between 0 and 1 and differ, and integers are 0 and 1, so are valid indices. */
  constructor({ shape, dtype = 'float32', fill, layout = 'dense' }) {
    Object.assign(this, { shape, dtype, fill, layout });
  }

  with(changes) {
    return new TensorRecipe({ ...this, ...changes });
  }

  get text() {
    const details = [
      this.fill === undefined ? '' : ` of ${this.fill}`,
      this.layout === 'dense' ? '' : ` ${this.layout}`,
    ];
    return `${this.dtype}[${this.shape}]${details.join('')}`;
  }

  make() {
    const { shape, dtype, fill } = this;
    const length = shape.reduce((product, size) => product * size, 1);
    if (fill !== undefined || length === 0) return LAYOUTS[this.layout](torch.full(shape, fill ?? 0, { dtype }));
    const values = new Float32Array(length);
    for (let at = 0; at < length; at += 1) values[at] = dtype === 'float32' ? (((at * 7) % 11) + 1) / 12 : (at + 1) % 2;
    return LAYOUTS[this.layout](torch.tensor(values, { shape }).to(dtype));
  }
}

export const tensor = (shape, dtype, fill) => new TensorRecipe({ shape, dtype, fill });

const modules_made = [];

export function make(recipe) {
  if (Array.isArray(recipe)) return recipe.map(make);
  const made = recipe instanceof Recipe || recipe instanceof TensorRecipe ? recipe.make() : recipe;
  if (made instanceof torch.nn.Module) modules_made.push(made);
  return made;
}

/** A scope frees tensors, but modules would wait for a finalizer. */
export function dispose_modules_made() {
  for (const module of modules_made.splice(0)) module.dispose();
}

export function text_of(recipe) {
  if (Array.isArray(recipe)) return `[${recipe.map(text_of).join(', ')}]`;
  if (recipe instanceof Recipe || recipe instanceof TensorRecipe) return recipe.text;
  return { string: `'${recipe}'`, bigint: `${recipe}n` }[typeof recipe] ?? String(recipe);
}
