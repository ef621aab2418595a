// Writes the typed wrappers of the TypeScript package. At run time each is only a position in a C++ table.
import { methods_of, options_of } from './functions.js';
import { lineage } from './scan.js';
import { identifier, parameter_lists, signatures, ts_doc, ts_type } from './ts_types.js';

/**
 * @typedef {import('./functions.js').Callable} Callable
 * @typedef {import('./scan.js').LayerClass} LayerClass
 * @typedef {import('./scan.js').OptionsClass} OptionsClass
 */

const TYPE_IMPORTS = `import type { DType, Index, Scalar } from '../types.js';
import type { Module } from '../module.js';
import type { PackedSequence } from '../packed_sequence.js';
import type { Parameter } from '../parameter.js';
import type { Tensor } from '../tensor.js';
`;

/**
 * A module that exports the functions of one place.
 * @param {Callable[]} table
 * @param {string} place
 * @param {string} factory What makes a function from a position, in `call.ts`.
 */
export function function_module(table, place, factory) {
  const definitions = table.flatMap((callable, index) => {
    if (callable.place !== place) return [];
    const own = identifier(callable.name);
    const definition = `const ${own} = /* @__PURE__ */ ${factory}(${index}) as {\n${signatures(callable, '')}\n};`;
    const doc = ts_doc(callable.overloads[0].marker.doc);
    return [
      own === callable.name
        ? `${doc}export ${definition}`
        : `${doc}${definition}\nexport { ${own} as ${callable.name} };`,
    ];
  });
  const layers = place === 'host' ? "import type { Embedding, EmbeddingBag } from './layers.js';\n" : '';
  return `import { ${factory} } from '../call.js';\n${layers}${TYPE_IMPORTS}\n${definitions.join('\n\n')}\nexport {};\n`;
}

/** @param {Callable[]} table */
export function tensor_members(table) {
  /** @param {string} place */
  const positions = (place) =>
    table.flatMap((callable, index) => (callable.place === place ? [`${callable.name}: ${index}`] : [])).join(', ');
  const members = table.flatMap((callable) => {
    const { marker } = callable.overloads[0];
    if (callable.place === 'method') return [signatures(callable, callable.name)];
    if (callable.place !== 'property') return [];
    return [`${ts_doc(marker.doc)}readonly ${callable.name}: ${ts_type(marker.result, 'returned')};`];
  });
  return `${TYPE_IMPORTS}
export interface TensorOps {
${members.join('\n')}
}

/** @internal */
export const METHODS = { ${positions('method')} };
/** @internal */
export const PROPERTIES = { ${positions('property')} };
`;
}

/** @param {import('./schema.js').Field} field */
const option_doc = ({ name, fallback }) =>
  `PyTorch's \`${name}\`${fallback === null ? '' : `, which is \`${fallback}\` by default`}.`;

/** @type {(options: OptionsClass, index: number) => string} */
function options_class({ name, fields }, index) {
  const accessors = fields.map(
    (field) => `${ts_doc(option_doc(field))}${field.cpp_name}(): ${ts_type(field, 'returned')};
/** Sets \`${field.name}\`, and returns these options. */
${field.cpp_name}(value: ${ts_type(field, 'given')}): this;`,
  );
  const names = fields.map((field) => (field.name === field.cpp_name ? field.name : `${field.name}:${field.cpp_name}`));
  const doc = ts_doc(`The settings of ${name.replace(/Options.*/, '')}, with a getter and a chaining setter for each.`);
  return `${doc}export interface ${name} extends Options {
${accessors.join('\n')}
}
${doc}export const ${name} = define_options(${index}, '${name}', '${names.join(' ')}') as {
${parameter_lists(fields)
  .map((list) => `${doc}new (${list}): ${name};`)
  .join('\n')}
};`;
}

/**
 * Only the classes that PyTorch has too are shown; others pass their members on.
 * @param {LayerClass} own
 */
const is_shown = (own) => own.options !== null || own.name.endsWith('Base');

/**
 * @param {LayerClass} own
 * @param {LayerClass[]} layers
 */
function layer_class(own, layers) {
  const base = lineage(own).slice(1).find(is_shown)?.name ?? 'Layer';
  const { name, options } = own;
  const accessors = [...(options ? [options] : []), ...own.other_options].map(
    (set) => `/** The options, by reference: their setters change this module. */
${set.accessor}(): ${set.name};
/** Replaces the options with a copy of these. */
${set.accessor}(options: ${set.name}): void;`,
  );
  if (!options) {
    const sets = own.other_options.map((set) => `${set.accessor}: ${set.name}`);
    return `${ts_doc(own.doc)}export interface ${name} extends ${base} {\n${accessors.join('\n')}\n}
${ts_doc(own.doc)}export const ${name} = define_base('${name}', ${base}, { ${sets.join(', ')} }) as abstract new () => ${name};`;
  }

  const methods = methods_of(own);
  const fields = options.fields.filter((field) => !own.properties.some((other) => other.name === field.name));
  const properties = [...own.properties, ...fields].map((field) => {
    const key = field.name.includes('*') ? `[name: \`${field.name.replace('*', '${string}')}\`]` : field.name;
    const doc = own.properties.includes(field)
      ? `The parameter, buffer or child that a checkpoint calls \`${field.name}\`.`
      : `${option_doc(field)} Assigning it changes the layer.`;
    return `${ts_doc(doc)}${key}: ${ts_type(field, 'returned')};`;
  });
  const constructors = [`options: ${options.name}`, ...parameter_lists(options.fields)];
  const method_names = methods.map((method) => method.name).join(' ');
  return `${ts_doc(own.doc)}export interface ${name} extends ${base} {
${[...properties, ...accessors, ...methods.map((method) => signatures(method, method.name, own.doc))].join('\n')}
}
${ts_doc(own.doc)}export const ${name} = define_layer(${layers.indexOf(own)}, '${name}', ${base}, ${options.name}, '${method_names}') as {
${constructors.map((list) => `${ts_doc(own.doc)}new (${list}): ${name};`).join('\n')}
};`;
}

/** @param {LayerClass[]} classes */
export function layer_module(classes) {
  const layers = classes.filter((own) => own.options);
  const shown = classes.filter((own) => is_shown(own)).sort((a, b) => lineage(a).length - lineage(b).length);
  return `import { define_base, define_layer, Layer } from '../layer.js';
import type { ModuleList } from '../containers.js';
import { define_options, type Options } from '../options.js';
${TYPE_IMPORTS}
${options_of(classes).map(options_class).join('\n\n')}

${shown.map((own) => layer_class(own, layers)).join('\n\n')}
`;
}
