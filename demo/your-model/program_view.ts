// An exported program: what it takes and gives, and its time by op.
import type * as torch from 'torchlet';

import { usual_sizes } from '../../web/cli/invention.ts';
import type { Measurement } from '../../web/cli/measure.ts';
import { op_label } from '../../web/cli/op_labels.ts';
import { printable } from '../../web/cli/report.ts';
import { bar } from '../ui/bars.ts';
import { element, table_row } from '../ui/elements.ts';
import { show_figures } from '../ui/figures.ts';
import { show_count, show_percent, show_shape, show_time } from '../ui/format.ts';
import { Status } from '../ui/status.ts';

type Description = torch.export.ProgramDescription;

const MOST_OPS = 9;

function table(name: string, headings: string[], rows: HTMLElement[]): HTMLElement {
  const head = element('tr', {}, ...headings.map((heading) => element('th', {}, heading)));
  return element('table', { class: name }, element('thead', {}, head), element('tbody', {}, ...rows));
}

function signature({ inputs, outputs }: Description): HTMLElement {
  const row = (direction: string, { name, dtype, shape, value }: torch.export.ValueDescription): HTMLElement =>
    table_row(direction, printable(name), printable(shape ? `${dtype} ${show_shape(shape)}` : String(value)));
  const rows = [...inputs.map((input) => row('in', input)), ...outputs.map((output) => row('out', output))];
  return table('signature', ['Flow', 'Name', 'Type and shape'], rows);
}

const total_of = (ops: torch.OpTime[], field: 'calls' | 'milliseconds'): number =>
  ops.reduce((sum, op) => sum + op[field], 0);

/** The slowest ops, and one entry for all the others. */
function with_rest_joined(ops: torch.OpTime[]): torch.OpTime[] {
  const rest = ops.slice(MOST_OPS);
  if (rest.length < 2) return ops;
  const joined = {
    name: `${rest.length} others`,
    calls: total_of(rest, 'calls'),
    milliseconds: total_of(rest, 'milliseconds'),
  };
  return [...ops.slice(0, MOST_OPS), joined];
}

function time_by_op({ runs, latency, ops }: Measurement): HTMLElement[] {
  const figures = element('dl', { class: 'figures' });
  show_figures(figures, {
    'a forward call, median': show_time(latency.median),
    'at best': show_time(latency.best),
    'timed calls': show_count(runs),
  });

  const total = total_of(ops, 'milliseconds') || 1;
  const rows = with_rest_joined(ops).map(({ name, calls, milliseconds }, _, shown) => {
    const longest = Math.max(...shown.map((op) => op.milliseconds)) || 1;
    const length = bar(milliseconds / longest, show_time(milliseconds));
    return table_row(op_label(name), show_count(Math.round(calls)), length, show_percent(milliseconds / total));
  });
  return [figures, table('ops', ['Op', 'Calls', 'Time', 'Share'], rows)];
}

function size_fields(description: Description): HTMLElement[] {
  return Object.entries(usual_sizes(description)).map(([name, value]) => {
    const [least, most] = description.ranges[name];
    const limits = { min: least ?? 0, ...(most !== null && { max: most }) };
    const input = element('input', { type: 'number', name, value, required: '', ...limits });
    return element('label', {}, `${printable(name)} =`, input);
  });
}

export function program_view(
  description: Description,
  run: (sizes: Record<string, number>) => Promise<Measurement>,
): HTMLElement {
  const status = new Status(element('div'));
  if (description.unsupported.length > 0) {
    status.fail('Torchlet cannot run this program. It lacks:', description.unsupported.map(printable).join('\n'));
    return element('div', { class: 'stack' }, status.root, signature(description));
  }

  const button = element('button', {}, 'Run again');
  const form = element(
    'form',
    { class: 'row sizes' },
    element('small', {}, 'The inputs are made up: random floats, and ones for integers.'),
    ...size_fields(description),
    button,
  );
  const result = element('div', { class: 'stack' });

  async function measure(): Promise<void> {
    if (result.ariaBusy === 'true') return;
    const sizes = [...form.querySelectorAll('input')].map((input) => [input.name, input.valueAsNumber]);
    result.ariaBusy = button.ariaDisabled = 'true';
    status.busy('Running it on made-up inputs…');
    try {
      result.replaceChildren(...time_by_op(await run(Object.fromEntries(sizes))));
      status.clear();
    } catch (error) {
      result.replaceChildren();
      status.fail('The program failed on made-up inputs.', error);
    }
    result.ariaBusy = button.ariaDisabled = 'false';
  }

  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void measure();
  });
  void measure();
  return element('div', { class: 'stack' }, result, status.root, signature(description), form);
}
