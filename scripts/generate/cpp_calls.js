// Writes C++ parameter lists and calls that follow a schema.
import { hidden_fields, read_default } from './cpp_tables.js';

/**
 * @typedef {import('./schema.js').Field} Field
 * @typedef {{ type: string, name: string, fallback: string | null }} CppParameter
 */

/** @type {Record<string, string>} */
const DTYPES = { bool: 'kBool', int32: 'kInt32', int64: 'kInt64', float32: 'kFloat32' };

/**
 * A field's default as a C++ expression for a parameter of `type`.
 * @param {Field | undefined} field
 * @param {string} type
 * @returns {string | null}
 */
export function cpp_default(field, type) {
  if (!field) return null;
  const [kind, text, number] = read_default(field);
  if (kind === 'kOmitted') return null;
  if (kind === 'kNone') return '{}';
  if (kind === 'kBool') return String(number === '1');
  if (kind === 'kString') return type.includes('DType') ? `DType::${DTYPES[text ?? '']}` : JSON.stringify(text);
  if (kind === 'kList') return type.includes('ValueList') ? `{${text}}` : `Dims{${text}}`;
  return kind === 'kFloat' && /^-?\d+$/.test(number) ? `${number}.0` : number;
}

/**
 * C++ allows defaults only at the end.
 * @param {CppParameter[]} parameters
 */
export function parameter_list(parameters) {
  const last_required = parameters.findLastIndex((parameter) => parameter.fallback === null);
  return parameters
    .map(({ type, name, fallback }, index) => `${type} ${name}${index > last_required ? ` = ${fallback}` : ''}`)
    .join(', ');
}

/**
 * The parameters of a wrapper that takes an overload's arguments in the schema's order, and the call that it makes.
 * @param {import('./functions.js').Overload} overload
 * @param {string} callee
 */
export function wrap(overload, callee) {
  const { declaration, fields } = overload;
  /** @type {CppParameter[]} */
  const parameters = fields.flatMap((field) => {
    const parameter = declaration.parameters.find(({ name }) => name === field.cpp_name);
    return parameter ? [{ ...parameter, fallback: cpp_default(field, parameter.type) }] : [];
  });
  const hidden = hidden_fields(overload);
  const values = declaration.parameters.map(
    ({ name, type }) =>
      cpp_default(
        hidden.find((field) => field.cpp_name === name),
        type,
      ) ?? name,
  );
  return { parameters, call: `${callee}(${values.join(', ')})` };
}

/** @param {string} doc */
export const cpp_doc = (doc) => (doc ? doc.replace(/^/gm, '/// ') + '\n' : '');
