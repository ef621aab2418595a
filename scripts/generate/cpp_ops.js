// Writes the C++ that comes from ops' markers: each file's header, the table, and the public functions.
import { cpp_default, cpp_doc, parameter_list, wrap } from './cpp_calls.js';
import { Arrays } from './cpp_tables.js';
import { PLACES } from './functions.js';

/**
 * @typedef {import('./scan.js').Declaration} Declaration
 * @typedef {import('./functions.js').Callable} Callable
 */

/** C++'s keywords, and what its `Tensor` offers in another way. */
const NOT_IN_CPP = [
  'float',
  'long',
  'int',
  'char',
  'bool',
  'and',
  'or',
  'xor',
  'not',
  'T',
  'toString',
  'is_contiguous',
];

/** @param {string[]} headers */
export const includes = (headers) => headers.map((header) => `#include "${header}"\n`).join('');

/**
 * @param {Declaration[]} declarations
 * @param {string} namespace
 * @param {string} base_header
 */
export function op_header(declarations, namespace, base_header) {
  const lines = declarations.map(({ name, result, parameters, markers: [marker] }) => {
    const with_defaults = parameters.map((parameter) => ({
      ...parameter,
      fallback: cpp_default(
        marker.fields.find((field) => field.cpp_name === parameter.name),
        parameter.type,
      ),
    }));
    return `${result} ${name}(${parameter_list(with_defaults)});`;
  });
  return `#pragma once\n${includes([base_header])}\nnamespace torchlet::${namespace} {\n${lines.join('\n')}\n}\n`;
}

/**
 * Defines `function_table()` in the namespace.
 * @param {Callable[]} callables
 * @param {string} namespace
 * @param {string[]} headers
 */
export function op_table(callables, namespace, headers) {
  const arrays = new Arrays();
  const entries = callables.map((callable) =>
    arrays.add_function(callable, ({ declaration: { name, result, parameters } }) => {
      const types = parameters.map((parameter) => parameter.type);
      const pointer = `static_cast<${result} (*)(${types.join(', ')})>(&${namespace}::${name})`;
      return `run_op<${[result, ...types].join(', ')}>, reinterpret_cast<void*>(${pointer})`;
    }),
  );
  const table = arrays.add('Function', entries);
  return `${includes(['ops/schema.h', ...headers])}
namespace torchlet::${namespace} {
namespace {
${arrays}
}
std::span<const Function> function_table() { return ${table}; }
}
`;
}

/**
 * The functions for C++ users, with Python's names and order. Each puts its name on the errors of the op it calls.
 * @param {Callable[]} callables
 * @param {string[]} headers
 */
export function public_functions(callables, headers) {
  /** @type {Map<string, string>} */
  const definitions = new Map();
  for (const { name, place, overloads } of callables.filter((callable) => !NOT_IN_CPP.includes(callable.name))) {
    const namespace = PLACES[/** @type {keyof PLACES} */ (place)];
    // Where a function and a method differ, C++ has the function.
    const is_function_too = callables.some((other) => other.name === name && other.place === 'torch');
    if (place !== 'torch' && namespace === 'torchlet' && is_function_too) continue;

    for (const overload of overloads) {
      const { parameters, call } = wrap(overload, `ops::${overload.declaration.name}`);
      const key = `${namespace} ${overload.declaration.name} ${name}(${parameters[0]?.type} ${parameters[1]?.type})`;
      const value = overload.effect === 'kAssigns' ? `ops::assign(${parameters[0].name}, ${call})` : call;
      if (definitions.has(key)) continue;
      definitions.set(
        key,
        `namespace ${namespace} {
${cpp_doc(overload.marker.doc)}inline ${overload.declaration.result} ${name}(${parameter_list(parameters)}) {
  const ErrorSubject error_subject("${name}");
  return ${value};
}
}`,
      );
    }
  }
  return `#pragma once\n${includes(headers)}\n${[...definitions.values()].join('\n')}\n`;
}
