// Sorts the markers into the functions that users call. The C++ tables and the TypeScript share this order.
import { lineage } from './scan.js';
import { with_variadic } from './schema.js';

/**
 * @typedef {import('./scan.js').Declaration} Declaration
 * @typedef {import('./scan.js').Marker} Marker
 * @typedef {import('./schema.js').Field} Field
 *
 * @typedef {object} Overload
 * @property {Declaration} declaration
 * @property {Marker} marker
 * @property {Field[]} fields
 * @property {'kNone' | 'kMutates' | 'kAssigns'} effect
 *
 * @typedef {{ name: string, place: string, overloads: Overload[] }} Callable
 */

/** Each place where an op can appear: its C++ namespace, and the TypeScript module that exports it. */
export const PLACES = {
  torch: 'torchlet',
  method: 'torchlet',
  property: 'torchlet',
  functional: 'torchlet::nn::functional',
  init: 'torchlet::nn::init',
  rnn: 'torchlet::nn::utils::rnn',
  fft: 'torchlet::fft',
  linalg: 'torchlet::linalg',
  special: 'torchlet::special',
};

/**
 * @param {Declaration[]} declarations
 * @param {string} [only_place] For markers that name no place: those of the bindings and of layers.
 * @returns {Callable[]}
 */
export function group_overloads(declarations, only_place) {
  /** @type {Map<string, Callable>} */
  const callables = new Map();
  for (const declaration of declarations) {
    for (const marker of declaration.markers) {
      for (const written of only_place ? [only_place] : marker.places) {
        const assigns = written.endsWith('_');
        const place = assigns ? written.slice(0, -1) : written;
        if (!only_place && !(place in PLACES) && place !== 'aten')
          throw new Error(`${marker.name}: there is no place '${written}'`);

        const name = marker.name + (assigns ? '_' : '');
        const callable = callables.get(`${place} ${name}`) ?? { name, place, overloads: [] };
        callables.set(`${place} ${name}`, callable);
        const mutates = marker.result.types[0].mutated ? 'kMutates' : 'kNone';
        const fields = only_place ? marker.fields : with_variadic(marker.fields, place === 'method');
        callable.overloads.push({ declaration, marker, fields, effect: assigns ? 'kAssigns' : mutates });
      }
    }
  }
  return [...callables.values()];
}

/**
 * A layer's methods, with those it inherits and does not replace; `forward` comes first.
 * @param {import('./scan.js').LayerClass} layer
 * @returns {Callable[]}
 */
export function methods_of(layer) {
  const all = lineage(layer).flatMap((own) => group_overloads(own.methods, own.name));
  const methods = all.filter((method) => method === all.find((other) => other.name === method.name));
  if (!methods.some((method) => method.name === 'forward')) throw new Error(`${layer.name} has no forward`);
  return methods.sort((a, b) => Number(b.name === 'forward') - Number(a.name === 'forward'));
}

/**
 * Every Options class, in the order of the C++ table.
 * @param {import('./scan.js').LayerClass[]} classes
 */
export const options_of = (classes) =>
  classes.flatMap((own) => [...(own.options ? [own.options] : []), ...own.other_options]);
