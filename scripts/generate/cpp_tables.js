// Writes signatures as the C++ data that `ops/schema.h` declares.

/**
 * @typedef {import('./schema.js').Field} Field
 * @typedef {import('./functions.js').Callable} Callable
 * @typedef {import('./functions.js').Overload} Overload
 */

/** @type {Record<string, string>} */
const ACCEPTED = {
  bool: 'kBool',
  int: 'kInt',
  float: 'kFloat',
  Scalar: 'kScalar',
  str: 'kString',
  Tensor: 'kTensor',
  ScalarType: 'kDType',
  Device: 'kDevice',
  Generator: 'kNone',
  PackedSequence: 'kPacked',
  Module: 'kModule',
  Callable: 'kModule', // `web/callable.ts` wraps a function in a module.
  Dict: 'kDict',
  Any: 'kAny',
  tuple: 'kTensors',
  'int[]': 'kInts',
  'float[]': 'kFloats',
  'Tensor[]': 'kTensors',
};
/** @type {Record<string, string | undefined>} */
const PLACE_ENUMS = {
  aten: 'kAten',
  torch: 'kTorch',
  method: 'kMethod',
  property: 'kProperty',
  functional: 'kFunctional',
  fft: 'kFft',
  linalg: 'kLinalg',
  special: 'kSpecial',
};
const PASSING = { either: 'kEither', by_name: 'kByName', variadic: 'kVariadic', hidden: 'kHidden' };

/**
 * A default as its kind, its text and its number.
 * @param {Field} field
 * @returns {[string, string | null, string]}
 */
export function read_default({ fallback, types }) {
  if (fallback === null) return ['kOmitted', null, '0'];
  if (fallback === 'None') return ['kNone', null, '0'];
  if (fallback === 'True' || fallback === 'False') return ['kBool', null, fallback === 'True' ? '1' : '0'];
  if (fallback.startsWith("'")) return ['kString', fallback.slice(1, -1), '0'];
  if (fallback.startsWith('[')) return ['kList', fallback.slice(1, -1).replaceAll(' ', ''), '0'];

  const [first] = types;
  if (first.is_list) return ['kList', Array(first.length).fill(fallback).join(), '0'];
  const is_int = /^-?\d+$/.test(fallback) && first.base !== 'float';
  return [is_int ? 'kInt' : 'kFloat', null, fallback.replace('inf', '__builtin_inf()')];
}

/** @param {string | null | undefined} text */
const c_string = (text) => (typeof text === 'string' ? JSON.stringify(text) : 'nullptr');

/**
 * @param {Field} field
 * @param {number | string} slot
 * @param {string} cpp_type
 * @param {keyof PASSING} passing
 */
export function argument_entry(field, slot, cpp_type = '', passing = field.passing) {
  const accepted = field.types.map((type) => {
    const bit = ACCEPTED[type.base + (type.is_list ? '[]' : '')] ?? (type.is_list ? 'kList' : undefined);
    if (!bit) throw new Error(`argument '${field.name}' has the unknown type ${type.base}`);
    return bit;
  });
  if (field.optional) accepted.push('kNone');
  if (cpp_type.includes('Operand')) accepted.push('kScalar');

  const [kind, text, number] = read_default(field);
  const choices = field.types.find((type) => type.choices)?.choices?.map((choice) => `'${choice}'`);
  const length = Math.max(...field.types.map((type) => type.length));
  return (
    `{"${field.name}", ${accepted.map((bit) => `accepts::${bit}`).join(' | ')}, ${slot}, ${length}, ` +
    `Argument::Passing::${PASSING[passing]}, Value::Kind::${kind}, ${c_string(text)}, ` +
    `${c_string(choices?.join(', '))}, ${number}}`
  );
}

/**
 * The C++ parameters that a marker leaves out. They take their defaults from the first marker.
 * @param {Overload} overload
 * @returns {Field[]}
 */
export function hidden_fields({ declaration, fields }) {
  const missing = declaration.parameters.filter(({ name }) => !fields.some((field) => field.cpp_name === name));
  return missing.map(({ name }) => {
    const field = declaration.markers[0].fields.find((other) => other.cpp_name === name);
    if (!field || field.fallback === null)
      throw new Error(`${declaration.name}: no schema gives a value for '${name}'`);
    return field;
  });
}

/** Collects constant arrays, writing each distinct one once. */
export class Arrays {
  /** @type {Map<string, string>} */
  #names = new Map();

  /**
   * @param {string} type
   * @param {string[]} entries
   * @returns {string} A pointer to them.
   */
  add(type, entries) {
    if (entries.length === 0) return 'nullptr';
    const definition = `const ${type} @[] = {\n    ${entries.join(',\n    ')}};`;
    const name = this.#names.get(definition) ?? `kArray${this.#names.size}`;
    this.#names.set(definition, name);
    return name;
  }

  /**
   * @param {Callable} callable
   * @param {(overload: Overload) => string} runner Gives `Overload::run` and `Overload::function`.
   * @returns {string} A `Function`.
   */
  add_function({ name, place, overloads }, runner) {
    const entries = overloads.map((overload) => {
      const { parameters } = overload.declaration;
      /** @type {(field: Field, passing: keyof PASSING) => string} */
      const entry = (field, passing) => {
        const slot = parameters.findIndex((parameter) => parameter.name === field.cpp_name);
        if (slot >= 0) return argument_entry(field, slot, parameters[slot].type, passing);
        return argument_entry(field, field.name === 'inplace' ? 'Argument::kInPlace' : 'Argument::kDefaultOnly');
      };
      const all = [
        ...overload.fields.map((field) => entry(field, field.passing)),
        ...hidden_fields(overload).map((field) => entry(field, 'hidden')),
      ];
      const counts = `${all.length}, ${parameters.length}`;
      return `{${this.add('Argument', all)}, ${counts}, Overload::Effect::${overload.effect}, ${runner(overload)}}`;
    });
    return `{"${name}", ${this.add('Overload', entries)}, ${entries.length}, Place::${PLACE_ENUMS[place] ?? 'kElsewhere'}}`;
  }

  toString() {
    return [...this.#names].map(([definition, name]) => definition.replace('@', name)).join('\n');
  }
}
