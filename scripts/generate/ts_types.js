// Writes schemas as TypeScript types.

/**
 * @typedef {import('./schema.js').Field} Field
 * @typedef {import('./schema.js').Type} Type
 * @typedef {'given' | 'returned'} Direction
 */

/** @type {Record<string, string>} */
const NAMES = {
  bool: 'boolean',
  int: 'number',
  float: 'number',
  Scalar: 'number',
  str: 'string',
  ScalarType: 'DType',
  Device: "'cpu'",
  Generator: 'never',
  Dict: 'Record<string, unknown>',
  Any: 'unknown',
  Callable: '((input: Tensor) => Tensor)',
};
const RESERVED = ['var', 'new', 'default', 'function', 'in', 'delete', 'switch', 'class'];

/** @param {string} name */
export const identifier = (name) => (RESERVED.includes(name) ? `${name}_` : name);

/** @param {string} doc */
export const ts_doc = (doc) => (doc ? `/** ${doc.replaceAll('\n', ' ').replaceAll('*/', '* /')} */\n` : '');

/**
 * @param {Type} type
 * @param {Direction} direction
 * @returns {string}
 */
function alternative({ base, is_list, length, choices, items }, direction) {
  const is_given = direction === 'given';
  if (base === 'tuple') {
    if (items.length === 0) return 'void';
    const parts = items.map((item) => (item.name ? `${item.name}: ` : '') + ts_type(item, direction));
    return `${is_given ? 'readonly ' : ''}[${parts.join(', ')}]`;
  }
  const name = choices?.map((choice) => `'${choice}'`).join(' | ') ?? NAMES[base] ?? base;
  if (!is_list) return is_given && base === 'Scalar' ? 'Scalar' : name;
  return is_given ? `${length > 0 ? `${name} | ` : ''}readonly ${name}[]` : `${name}[]`;
}

/**
 * @param {Field} field
 * @param {Direction} direction
 */
export function ts_type(field, direction) {
  const parts = field.types.map((type) => alternative(type, direction));
  return [...new Set([...parts, ...(field.optional ? ['null'] : [])])].join(' | ');
}

/**
 * Each way to pass the fields: some by position, and the rest by name in a trailing object.
 * @param {Field[]} fields
 * @param {(field: Field) => string} type_of
 * @returns {string[]} Parameter lists.
 */
export function parameter_lists(fields, type_of = (field) => ts_type(field, 'given')) {
  /** @param {Field} field */
  const is_required = (field) => field.fallback === null;
  /** @param {Field[]} named */
  const object = (named) =>
    `{ ${named.map((field) => `${field.name}${is_required(field) ? '' : '?'}: ${type_of(field)}`).join('; ')} }`;

  const positional = fields.filter((field) => field.passing !== 'by_name');
  const spread = fields.find((field) => field.passing === 'variadic');
  const by_name = fields.slice(positional.length);
  if (spread?.types[0].base === 'Index') return [`...${spread.name}: Index[]`];

  const lists = [];
  if (!by_name.some(is_required)) {
    const last_required = positional.findLastIndex(is_required);
    lists.push(
      positional
        .map((field, at) => `${identifier(field.name)}${at > last_required ? '?' : ''}: ${type_of(field)}`)
        .join(', '),
    );
  }
  for (let count = Math.min(positional.length, fields.length - 1); count >= 0; count -= 1) {
    const leading = positional
      .slice(0, count)
      .map((field) => `${identifier(field.name)}: ${type_of(field)}${is_required(field) ? '' : ' | undefined'}`);
    lists.push([...leading, `named: ${object(fields.slice(count))}`].join(', '));
  }
  if (spread) {
    const leading = positional
      .slice(0, -1)
      .map((field) => `${field.name}: ${type_of(field)}, `)
      .join('');
    const rest = `...${spread.name}: ${spread.types[0].base === 'Tensor' ? 'Tensor' : 'number'}[]`;
    lists.push(leading + rest);
    if (by_name.length > 0) lists.push(`${leading}...args: [${rest}, named: ${object(by_name)}]`);
  }
  return lists;
}

/**
 * A callable's signatures, one to a line, each starting with `prefix`.
 * @param {import('./functions.js').Callable} callable
 * @param {string} prefix
 * @param {string} [general_doc] For a signature that has no comment of its own.
 */
export function signatures({ place, overloads }, prefix, general_doc = '') {
  const lines = overloads.flatMap(({ declaration, marker, fields }) => {
    /** @param {Field} field */
    const type_of = (field) => {
      const parameter = declaration.parameters.find(({ name }) => name === field.cpp_name);
      // A flag that the function does not take is refused unless false, which leaves true to another overload.
      if (!parameter && field.fallback === 'False' && field.name !== 'inplace') return 'false';
      return ts_type(field, 'given') + (parameter?.type.includes('Operand') ? ' | Scalar' : '');
    };
    const lists = parameter_lists(place === 'method' ? fields.slice(1) : fields, type_of);
    const doc = ts_doc(marker.doc || general_doc);
    return lists.map((list) => `${doc}${prefix}(${list}): ${ts_type(marker.result, 'returned')};`);
  });
  return lines.join('\n');
}
