// Every function, property, layer and layer's method that the C++ source declares, so new ones need no listing.
import { join } from 'node:path';

import { group_overloads, methods_of } from '../../scripts/generate/functions.js';
import { scan_layers, scan_ops } from '../../scripts/generate/scan.js';
import { ROOT } from '../../scripts/run.js';

const items_of = (files) => files.flatMap(({ items }) => items);

/**
 * One for each overload. A layer's has its constructor's fields, the first `option_count`, and then its method's.
 * @returns {{ place: string, name: string, method?: string, fields: object[], option_count?: number }[]}
 */
export function list_targets() {
  const functions = group_overloads(items_of(scan_ops(join(ROOT, 'src', 'ops'))))
    .filter(({ place }) => place !== 'aten')
    .flatMap(({ place, name, overloads }) => overloads.map(({ fields }) => ({ place, name, fields, overloads })));

  const layers = items_of(scan_layers(join(ROOT, 'src', 'nn'))).filter(({ options }) => options);
  const methods = layers.flatMap((layer) =>
    methods_of(layer).flatMap(({ name, overloads }) =>
      overloads.map(({ fields }) => ({
        place: 'nn',
        name: layer.name,
        method: name,
        fields: [...layer.options.fields, ...fields],
        option_count: layer.options.fields.length,
        overloads,
      })),
    ),
  );
  return [...functions, ...methods].map(({ overloads, ...target }) => ({
    ...target,
    is_overloaded: overloads.length > 1,
  }));
}
