import './style.css';

import * as torch from 'torchlet';
import type { nn } from 'torchlet';

import { show_code } from '../ui/code_panel.ts';
import { element, find, table_row } from '../ui/elements.ts';
import { show_figures } from '../ui/figures.ts';
import { show_count, show_shape, show_time } from '../ui/format.ts';
import type { Part } from '../ui/part.ts';
import { Status } from '../ui/status.ts';
import { build_layer, default_values, source_of, type Values } from './build_layer.ts';
import build_source from './build_layer.ts?raw';
import { CATALOGUE, type Entry } from './catalogue.ts';
import { CHARTS } from './charts.ts';
import { option_fields, read_changes } from './option_fields.ts';
import { run_layer } from './run_layer.ts';
import run_source from './run_layer.ts?raw';
import markup from './view.html?raw';

/** More would make the page stutter. */
const MOST_PARAMETERS = 2_000_000;

function show_layer(stage: HTMLElement, entry: Entry, layer: nn.Module, values: Values): void {
  const parameters = layer.parameters().reduce((sum, tensor) => sum + tensor.numel(), 0);
  if (parameters > MOST_PARAMETERS) {
    throw new Error(`That is ${show_count(parameters)} parameters; this page runs ${show_count(MOST_PARAMETERS)}.`);
  }
  const run = run_layer(layer, entry.kind, values);

  const output_names = entry.kind === 'recurrent' ? ['output', 'h_n', 'c_n'] : ['output', 'indices'];
  const outputs = run.outputs.map((tensor, at) => [output_names[at], tensor] as const);
  const tensors = [['input', run.input] as const, ...outputs, ...layer.named_parameters()];
  find(stage, 'tbody').replaceChildren(...tensors.map(([name, { shape }]) => table_row(name, show_shape(shape))));
  find(stage, '.chart').replaceChildren(...CHARTS[entry.kind](run));
  find(stage, '.repr').textContent = layer.toString();
  show_figures(find(stage, '.figures'), {
    'a forward call': show_time(run.milliseconds),
    'values in': show_count(run.input.numel()),
    parameters: show_count(parameters),
  });
}

async function start(stage: HTMLElement): Promise<void> {
  const picker = find<HTMLSelectElement>(stage, 'select');
  const fields = find(stage, '.options');
  const status = new Status(find(stage, '.status'));
  const chosen = (): Entry => Object.values(CATALOGUE).flat()[picker.selectedIndex];

  function update(): void {
    const entry = chosen();
    let layer: nn.Module | undefined;
    try {
      const defaults = default_values(entry);
      const changes = read_changes(fields, defaults);
      layer = build_layer(entry, changes);
      show_layer(stage, entry, layer, { ...defaults, ...changes });
      show_code(find(stage, '.call'), source_of(entry, changes));
      status.clear();
    } catch (error) {
      status.fail('These options do not work.', error);
    } finally {
      layer?.dispose();
    }
  }

  function pick(): void {
    const controls = option_fields(default_values(chosen()));
    fields.replaceChildren(
      ...(controls.length > 0 ? controls : [element('p', { class: 'note' }, 'It has no options.')]),
    );
    update();
  }

  status.busy('Loading…');
  await torch.init();
  for (const [label, entries] of Object.entries(CATALOGUE)) {
    picker.append(element('optgroup', { label }, ...entries.map(({ name }) => element('option', {}, name))));
  }
  picker.addEventListener('change', pick);
  fields.addEventListener('input', update);
  pick();
}

export default {
  markup,
  sources: { 'demo/layers/run_layer.ts': run_source, 'demo/layers/build_layer.ts': build_source },
  start,
} satisfies Part;
