// What the page shows of one tensor, at a size that does not depend on the tensor's.
import type { Tensor } from 'torchlet';

import type { Grid } from '../ui/heat_map.ts';

const MOST_ROWS = 96;
const MOST_COLUMNS = 192;

export interface Summary {
  /** As PyTorch prints it. */
  printed: string;
  /** How many values are NaN or infinite. */
  not_finite: number;
  /** Of the finite values, if there are any. */
  statistics?: { min: number; max: number; mean: number; std: number };
  /** The first axis by all the rest, with evenly spaced rows and columns of it. */
  picture?: Grid & { whole: number[] };
}

export function summarise(tensor: Tensor): Summary {
  const printed = tensor.toString();
  const values = tensor.dtype === 'complex64' ? tensor.abs() : tensor.float();
  const is_finite = values.isfinite();
  const not_finite = values.numel() - is_finite.count_nonzero().item();
  if (not_finite === values.numel()) return { printed, not_finite };

  const finite = not_finite > 0 ? values.masked_select(is_finite) : values;
  const statistics = {
    min: finite.min().item(),
    max: finite.max().item(),
    mean: finite.mean().item(),
    std: finite.std({ correction: 0 }).item(),
  };

  const matrix = values.reshape(values.dim() > 1 ? values.size(0) : 1, -1);
  const [rows, columns] = matrix.shape;
  const sample = matrix.index(`::${Math.ceil(rows / MOST_ROWS)}`, `::${Math.ceil(columns / MOST_COLUMNS)}`);
  const picture = { values: sample.data() as Float32Array, columns: sample.size(1), whole: matrix.shape };
  return { printed, not_finite, statistics, picture };
}
