// Parses the schema language: ATen's, plus unions, string choices and renames.

/**
 * @typedef {object} Type One alternative of a union.
 * @property {string} base `Tensor`, `int`, `str`... or `tuple`.
 * @property {boolean} is_list
 * @property {number} length The 2 of `int[2]`, or 0.
 * @property {string[] | null} choices
 * @property {Field[]} items A tuple's.
 * @property {boolean} mutated Marked `(a!)`.
 *
 * @typedef {object} Field An argument, an option, a property or a result.
 * @property {string} name As Python has it.
 * @property {string} cpp_name
 * @property {Type[]} types
 * @property {boolean} optional
 * @property {string | null} fallback The default's text.
 * @property {'either' | 'by_name' | 'variadic'} passing
 *
 * @typedef {object} Schema
 * @property {string} name
 * @property {Field[]} fields
 * @property {Field} result
 */

/** @type {Record<string, Partial<Type>>} */
const ALIASES = {
  SymInt: { base: 'int' },
  Layout: { base: 'str', choices: ['strided'] },
  MemoryFormat: { base: 'str', choices: ['preserve_format', 'contiguous_format'] },
};

/**
 * Splits at a separator that is outside all brackets and quotes.
 * @param {string} text
 * @param {string} separator
 * @returns {string[]}
 */
export function split_outside_brackets(text, separator) {
  const parts = [''];
  let depth = 0;
  let quoted = false;
  for (const character of text) {
    if (character === "'") quoted = !quoted;
    if (!quoted && '([{<'.includes(character)) depth += 1;
    if (!quoted && ')]}>'.includes(character)) depth -= 1;
    if (character === separator && depth === 0 && !quoted) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter((part) => part !== '');
}

/**
 * @param {string} text
 * @returns {Type}
 */
function parse_type(text) {
  const plain = { is_list: false, length: 0, choices: null, items: [], mutated: false };
  if (text.startsWith('(')) return { ...plain, base: 'tuple', items: parse_fields(text.slice(1, -1)) };

  const match = /^(\w+)(\([^)]*\))?(?:\{(.*)\})?(\[(\d*)\])?$/.exec(text);
  if (!match) throw new Error(`cannot read the type '${text}'`);
  const [, base, annotation = '', choices, list, length] = match;
  return {
    ...plain,
    base,
    is_list: list !== undefined,
    length: Number(length ?? 0),
    choices: choices?.split('|') ?? null,
    mutated: annotation.includes('!'),
    ...ALIASES[base],
  };
}

/**
 * @param {string} text `Type name:cpp_name=default`, where all but the type may be missing.
 * @returns {Field}
 */
function parse_field(text) {
  const [declaration, fallback = null] = split_outside_brackets(text, '=');
  const [type, names = ''] = split_outside_brackets(declaration, ' ');
  const [name, cpp_name = name] = names.replace(/^\.\.\./, '').split(':');
  return {
    name: name === 'self' ? 'input' : name,
    cpp_name,
    types: split_outside_brackets(type.replace(/\?$/, ''), '|').map(parse_type),
    optional: type.endsWith('?'),
    fallback,
    passing: names.startsWith('...') ? 'variadic' : 'either',
  };
}

/**
 * @param {string} text
 * @returns {Field[]}
 */
export function parse_fields(text) {
  const parts = split_outside_brackets(text, ',');
  const star = parts.includes('*') ? parts.indexOf('*') : parts.length;
  return parts
    .filter((part) => part !== '*')
    .map((part, index) => (index < star ? parse_field(part) : { ...parse_field(part), passing: 'by_name' }));
}

/**
 * @param {string} text
 * @returns {Schema}
 */
export function parse_schema(text) {
  const match = /^(\w+)(?:\.\w+)?\((.*?)\) -> (.*)$/.exec(text);
  if (!match) throw new Error(`cannot read the schema '${text}'`);
  return { name: match[1], fields: parse_fields(match[2]), result: parse_field(match[3]) };
}

/**
 * Python spreads a list of sizes or indices that is the only positional argument: `x.view(2, 3)`.
 * @param {Field[]} fields
 * @param {boolean} is_method
 * @returns {Field[]}
 */
export function with_variadic(fields, is_method) {
  const [only, ...others] = fields.slice(is_method ? 1 : 0).filter((field) => field.passing === 'either');
  const [type, ...alternatives] = only?.types ?? [];
  const spreads = others.length + alternatives.length === 0 && type?.is_list && ['int', 'Index'].includes(type.base);
  return fields.map((field) => (spreads && field === only ? { ...field, passing: 'variadic' } : field));
}
