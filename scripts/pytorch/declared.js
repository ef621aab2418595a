// What the C++ source declares, by PyTorch's names.
import { join } from 'node:path';

import { group_overloads, methods_of } from '../generate/functions.js';
import { scan_layers, scan_ops } from '../generate/scan.js';
import { ROOT } from '../run.js';

/** @type {Record<string, string>} */
const PYTHON_PLACES = {
  method: 'Tensor',
  property: 'Tensor',
  functional: 'nn.functional',
  init: 'nn.init',
  rnn: 'nn.utils.rnn',
};

const declarations = scan_ops(join(ROOT, 'src', 'ops')).flatMap(({ items }) => items);

const layers = scan_layers(join(ROOT, 'src', 'nn')).flatMap(({ items }) => items);

/** @param {import('../generate/functions.js').Callable} callable */
const fields_of = ({ overloads }) => overloads.map(({ fields }) => fields);

/** Each overload's arguments, for every function, layer and layer's `forward`. */
export const DECLARED = [
  ...group_overloads(declarations)
    // Properties have no arguments, and only exported programs call the `aten` entries.
    .filter(({ place }) => place !== 'property' && place !== 'aten')
    .map((own) => ({
      name: own.name,
      target: `${PYTHON_PLACES[own.place] ?? own.place}.${own.name}`,
      overloads: fields_of(own),
    })),
  ...layers.flatMap((own) => {
    if (!own.options) return [];
    return [
      { name: own.name, target: `nn.${own.name}`, overloads: [own.options.fields] },
      { name: own.name, target: `nn.${own.name}.forward`, overloads: fields_of(methods_of(own)[0]) },
    ];
  }),
];
