// The chart of a layer's run, for each kind of layer.
import type { Tensor } from 'torchlet';

import { element } from '../ui/elements.ts';
import { heat_map, row_ticks } from '../ui/heat_map.ts';
import { line_plot, round_ticks } from '../ui/plot.ts';
import type { Kind } from './catalogue.ts';
import { REACH, type Run, signal } from './run_layer.ts';

const floats = (tensor: Tensor): Float32Array => tensor.data() as Float32Array;
const heading = (title: string, detail: string): HTMLElement => element('h3', {}, title, element('small', {}, detail));

function curve_chart({ input, outputs: [output] }: Run): HTMLElement[] {
  const lines = [{ values: floats(input), look: 'guide' as const }, { values: floats(output) }];
  return [heading('Curve', 'the dashed line is y = x'), line_plot('The layer’s curve', lines, [-REACH, REACH])];
}

/** The test signal above what the layer made of it, which is [rows, steps]. */
function charts_over_time(title: string, row: string, result: Tensor): HTMLElement[] {
  const [rows, columns] = result.shape;
  const [given, values] = [floats(signal()), floats(result)];
  const input = line_plot('The input over time', [{ values: given }], [0, given.length]);
  input.classList.add('input');

  const description = `${title} over time`;
  const output =
    rows === 1
      ? line_plot(description, [{ values }], [0, columns])
      : heat_map(description, { values, columns }, round_ticks([0, columns]), row_ticks(rows));
  return [
    heading('Input', 'over time'),
    input,
    heading(title, rows === 1 ? 'over time' : `a row for each ${row}`),
    output,
  ];
}

export const CHARTS: Record<Kind, (run: Run) => HTMLElement[]> = {
  curve: curve_chart,
  recurrent: ({ outputs: [output] }) => charts_over_time('Hidden state', 'unit', output.flatten(0, 1).T),
  signal: ({ outputs: [output] }) => charts_over_time('Output', 'channel', output.index(0)),
};
