// Writes the C++ that comes from layers' markers: Options classes, members and tables.
import { cpp_default, parameter_list, wrap } from './cpp_calls.js';
import { includes } from './cpp_ops.js';
import { argument_entry, Arrays } from './cpp_tables.js';
import { methods_of, options_of } from './functions.js';

/**
 * @typedef {import('./schema.js').Field} Field
 * @typedef {import('./scan.js').LayerClass} LayerClass
 * @typedef {import('./scan.js').OptionsClass} OptionsClass
 */

/** @type {Record<string, string>} */
const CPP_TYPES = {
  bool: 'bool',
  int: 'int64_t',
  float: 'double',
  Scalar: 'Scalar',
  str: 'std::string_view',
  Device: 'std::string_view',
  ScalarType: 'DType',
  Tensor: 'Tensor',
  Module: 'ModulePtr',
  'int[]': 'Dims',
};

/** @param {Field} field */
function cpp_type({ types, optional }) {
  const type = (types.length === 1 && CPP_TYPES[types[0].base + (types[0].is_list ? '[]' : '')]) || 'Value';
  return optional && !['Tensor', 'ModulePtr', 'Value'].includes(type) ? `std::optional<${type}>` : type;
}

/**
 * What a setter or a constructor takes: a list may be one number, and a union any of its alternatives.
 * @param {Field} field
 */
function given_type(field) {
  const type = cpp_type(field);
  if (/Dims|Value/.test(type)) return 'const OptionValue&';
  return type === 'ModulePtr' ? 'const ModulePtr&' : type;
}

/** @param {Field} field */
const boxed = (field) => (cpp_type(field) === 'ModulePtr' ? `module_value(${field.cpp_name})` : field.cpp_name);

/**
 * As in PyTorch's C++ API: the required fields, or else the first one.
 * @param {OptionsClass} options
 */
function constructor_of({ fields }) {
  const required = fields.filter((field) => field.fallback === null);
  const taken = required.length > 0 ? required : fields.slice(0, 1);
  const parameters = taken.map((field) => ({
    type: given_type(field),
    name: field.cpp_name,
    fallback: cpp_default(field, cpp_type(field)),
  }));
  return { taken, parameters: parameter_list(parameters) };
}

/** @param {OptionsClass} options */
function options_class(options) {
  const { name, fields } = options;
  const { taken, parameters } = constructor_of(options);
  const accessors = fields.flatMap((field, index) => {
    const [own, type] = [field.cpp_name, cpp_type(field)];
    return [
      `  ${type} ${own}() const { return from_value<${type}>(at(${index})); }`,
      `  ${name}& ${own}(${given_type(field)} ${own}) { set(${index}, ${boxed(field)}); return *this; }`,
    ];
  });
  return `class ${name} : public Options {
 public:
  static const OptionsKind kKind;
  explicit ${name}(const Options& options) : Options(options) {}
  explicit ${name}(${parameters}) : Options(kKind, {${taken.map((field) => `Value(${boxed(field)})`).join(', ')}}) {}
${accessors.join('\n')}
};`;
}

/**
 * What `TORCHLET_LAYER` expands to.
 * @param {LayerClass} layer
 * @param {OptionsClass} options
 */
function members(layer, options) {
  const { taken, parameters } = constructor_of(options);
  const wrappers = methods_of(layer).flatMap(({ name, overloads }) =>
    overloads
      .filter(({ declaration }) => declaration.name !== name)
      .map((overload) => {
        const { parameters: own, call } = wrap(overload, overload.declaration.name);
        const body = `const ErrorSubject error_subject = enter(); return ${call};`;
        return `${overload.declaration.result} ${name}(${parameter_list(own)}) { ${body} }`;
      }),
  );
  const properties = layer.properties
    .filter(({ name }) => !name.includes('*'))
    .map(({ name, types }) =>
      types[0].base === 'Tensor'
        ? `const Tensor& ${name}() const { return tensor("${name}"); }`
        : `const ModulePtr& ${name}() const { return child("${name}"); }`,
    );
  const lines = [
    'public:',
    'static const LayerKind kKind;',
    `explicit ${layer.name}(const ${options.name}& options) : ${layer.base_name}(kKind), options_(options) { construct(); }`,
    `explicit ${layer.name}(${parameters}) : ${layer.name}(${options.name}(${taken.map((field) => field.cpp_name).join(', ')})) {}`,
    `${options.name}& options() { options_.watch(this); return options_; }`,
    `const ${options.name}& options() const { return options_; }`,
    `void options(const ${options.name}& replacement) { options() = replacement; }`,
    ...wrappers,
    ...properties,
    'private:',
    'Options& fields() override { return options_; }',
    `${options.name} options_`,
  ];
  return `#define TORCHLET_MEMBERS_OF_${layer.name} \\\n  ${lines.join(' \\\n  ')}`;
}

/** @param {LayerClass[]} classes */
export function layer_header(classes) {
  const macros = classes.flatMap((own) => (own.options ? [members(own, own.options)] : []));
  return `#pragma once
${includes(['nn/layer.h'])}
namespace torchlet::nn {
${options_of(classes).map(options_class).join('\n\n')}
}

${macros.join('\n\n')}
`;
}

/**
 * Defines each `kKind` of one header.
 * @param {LayerClass[]} classes
 * @param {string} header
 */
export function layer_tables(classes, header) {
  const arrays = new Arrays();
  /** @type {Map<string, string>} */
  const runners = new Map();

  /** @type {(owner: string, overload: import('./functions.js').Overload) => string} */
  const runner = (owner, { declaration: { name, result, parameters } }) => {
    const values = parameters.map(({ type }, slot) => `from_value<${type}>(slots[${slot}])`);
    const call = `static_cast<${owner}*>(static_cast<Layer*>(layer))->${name}(${values.join(', ')})`;
    const body = result === 'void' ? `${call}; return Value::omitted();` : `return Value(${call});`;
    if (!runners.has(body)) runners.set(body, `run_method${runners.size}`);
    return `${runners.get(body)}, nullptr`;
  };

  const kinds = options_of(classes).map(({ name, fields }) => {
    const entries = fields.map((field, slot) => argument_entry(field, slot));
    return `const OptionsKind ${name}::kKind = {"${name}", ${arrays.add('Argument', entries)}, ${entries.length}};`;
  });
  for (const layer of classes.filter((own) => own.options)) {
    const { name, spatial_dims } = layer;
    const methods = methods_of(layer).map((method) => arrays.add_function(method, (own) => runner(method.place, own)));
    const create = `[](const Options& options) -> Layer* { return new ${name}(${name}Options(options)); }`;
    kinds.push(
      `const LayerKind ${name}::kKind = {"${name}", &${name}Options::kKind, ${create}, ` +
        `${arrays.add('Function', methods)}, ${spatial_dims}};`,
    );
  }
  if (kinds.length === 0) return '';

  const definitions = [...runners].map(
    ([body, name]) => `Value ${name}(void* layer, [[maybe_unused]] const Value* slots) { ${body} }`,
  );
  return `${includes([header])}
namespace torchlet::nn {
namespace {
${definitions.join('\n')}
${arrays}
}
${kinds.join('\n')}
}
`;
}

/**
 * Defines `layer_kinds()` and `options_kinds()`.
 * @param {LayerClass[]} classes
 * @param {string[]} headers
 */
export function layer_list(classes, headers) {
  /** @param {{ name: string }[]} items */
  const addresses = (items) => items.map(({ name }) => `&${name}::kKind`).join(', ');
  return `${includes(headers)}
namespace torchlet::nn {
std::span<const LayerKind* const> layer_kinds() {
  static const LayerKind* const kKinds[] = {${addresses(classes.filter((own) => own.options))}};
  return kKinds;
}
std::span<const OptionsKind* const> options_kinds() {
  static const OptionsKind* const kKinds[] = {${addresses(options_of(classes))}};
  return kKinds;
}
}
`;
}
