// Feeds a layer the input that shows it best, and times it.
import * as torch from 'torchlet';
import type { nn, Tensor } from 'torchlet';

import { measure } from '../../web/cli/measure.ts';
import type { Values } from './build_layer.ts';
import type { Kind } from './catalogue.ts';

/** A curve runs from -REACH to REACH. */
export const REACH = 4;
const POINTS = 401;
const STEPS = 120;
const MOST_VALUES = 125_000;
const SECONDS_OF_TIMING = 0.04;

export interface Run {
  input: Tensor;
  /** The output first, then any state. */
  outputs: Tensor[];
  milliseconds: number;
}

/** A pulse, silence, then a rising tone. */
export function signal(): Tensor {
  const time = torch.linspace(0, 1, STEPS);
  const pulse = time.gt(0.08).logical_and(time.lt(0.25));
  const tone = time.sub(0.45).clamp_min(0).square().mul(90).sin();
  return tone.add(pulse).mul(2);
}

function input_for(kind: Kind, values: Values): Tensor {
  if (kind === 'curve') return torch.linspace(-REACH, REACH, POINTS);
  if (kind === 'signal') return signal().repeat(1, Number(values.in_channels ?? 1), 1);

  const steps = signal().view(STEPS, 1, 1).repeat(1, 1, Number(values.input_size));
  return values.batch_first ? steps.transpose(0, 1) : steps;
}

export function run_layer(layer: nn.Module, kind: Kind, values: Values): Run {
  const input = input_for(kind, values);
  const forward = (): unknown => layer.forward(values.inplace ? input.clone() : input);
  const outputs = [forward()].flat(2) as Tensor[];
  if (outputs[0].numel() > MOST_VALUES) throw new Error('The output is too large for this page to plot.');

  const { latency } = measure(forward, SECONDS_OF_TIMING, 'coarse');
  return { input, outputs, milliseconds: latency.median };
}
