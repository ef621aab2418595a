// Finds the markers in C++ source, with the comments above them and the declarations below.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { parse_fields, parse_schema, split_outside_brackets } from './schema.js';

/**
 * @typedef {import('./schema.js').Field} Field
 * @typedef {{ type: string, name: string }} Parameter
 * @typedef {import('./schema.js').Schema & { doc: string, places: string[] }} Marker
 *
 * @typedef {object} Declaration A C++ function and the markers above it.
 * @property {string} name
 * @property {string} result
 * @property {Parameter[]} parameters
 * @property {Marker[]} markers
 *
 * @typedef {{ name: string, fields: Field[], accessor: string }} OptionsClass
 *
 * @typedef {object} LayerClass
 * @property {string} name
 * @property {string} doc
 * @property {string} base_name
 * @property {LayerClass | null} base
 * @property {OptionsClass | null} options Null for a class that layers only derive from.
 * @property {OptionsClass[]} other_options
 * @property {Field[]} properties
 * @property {Declaration[]} methods
 * @property {number} spatial_dims
 */

/**
 * @template T
 * @typedef {{ stem: string, items: T[] }} SourceFile
 */

const SHARED_FRAGMENTS = {
  DEVICE: 'Device? device=None, ScalarType? dtype=None',
  FACTORY:
    'ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, ' +
    'bool requires_grad=False',
};
const DOC = String.raw`((?:^ *///.*\n)*)`;
const ARGUMENTS = String.raw`\(((?:"[^"]*"|[^")])*)\)`;

/** @param {string} comment */
const read_doc = (comment) => comment.replace(/^ *\/\/\/ ?/gm, '').trim();

/**
 * A marker's arguments, with adjacent string literals joined.
 * @param {string} text
 */
const read_arguments = (text) =>
  [...text.replace(/"\s+"(?!\s*[,)]|$)/g, '').matchAll(/"([^"]*)"|(\w+)/g)].map((match) => match[1] ?? match[2]);

/**
 * The file without plain comments, and with its fragments written out.
 * @param {string} path
 */
function read_source(path) {
  const source = readFileSync(path, 'utf8').replace(/^ *\/\/(?!\/).*\n/gm, '');
  /** @type {Record<string, string>} */
  const fragments = { ...SHARED_FRAGMENTS };
  /** @type {(text: string) => string} */
  const expand = (text) =>
    text.replace(/\$([A-Z_]+)/g, (_, name) => {
      if (!(name in fragments)) throw new Error(`there is no fragment $${name}`);
      return fragments[name];
    });
  for (const match of source.matchAll(new RegExp(`^TORCHLET_FRAGMENT${ARGUMENTS}`, 'gm'))) {
    const [name, text] = read_arguments(match[1]);
    fragments[name] = expand(text);
  }
  return expand(source);
}

/**
 * @param {string} text
 * @returns {Parameter}
 */
function read_parameter(text) {
  const match = /^(.*?)\s*(?:\/\*)?(\w+)(?:\*\/)?$/s.exec(text);
  if (!match) throw new Error(`cannot read the parameter '${text}'`);
  return { type: match[1], name: match[2] };
}

/**
 * @param {string} source
 * @param {string} macro
 * @returns {Declaration[]}
 */
function read_declarations(source, macro) {
  const declarations = [];
  /** @type {Marker[]} */
  let markers = [];
  for (const match of source.matchAll(new RegExp(`${DOC}^ *${macro}${ARGUMENTS}`, 'gm'))) {
    const [schema, ...places] = read_arguments(match[2]);
    markers.push({ ...parse_schema(schema), doc: read_doc(match[1]) || (markers.at(-1)?.doc ?? ''), places });

    const rest = source.slice(match.index + match[0].length).trimStart();
    if (rest.startsWith(macro) || rest.startsWith('///')) continue;
    const signature = /^(?:static )?([^(]+?)\s+(\w+)\(([^)]*)\)/.exec(rest);
    if (!signature) throw new Error(`no function follows '${schema}'`);
    const parameters = split_outside_brackets(signature[3], ',').map(read_parameter);
    declarations.push({ result: signature[1], name: signature[2], parameters, markers });
    markers = [];
  }
  return declarations;
}

/**
 * @param {string} source
 * @returns {LayerClass[]}
 */
function read_classes(source) {
  const pattern = new RegExp(String.raw`${DOC}^class (\w+)(?: final)? : public (\w+) \{\n([^]*?)^\};`, 'gm');
  return [...source.matchAll(pattern)].map(([, doc, name, base_name, body]) => {
    const spatial_dims = Number(/(\d)d$/.exec(name)?.[1] ?? 0);
    /** @param {string} macro */
    const find = (macro) => [...body.matchAll(new RegExp(macro + ARGUMENTS, 'g'))].map((m) => read_arguments(m[1]));
    /** @param {string} text */
    const fields_of = (text) =>
      parse_fields(text.replaceAll('[N]', `[${spatial_dims}]`).replaceAll('[2N]', `[${2 * spatial_dims}]`));
    const [layer] = find('TORCHLET_LAYER');
    return {
      name,
      doc: read_doc(doc),
      base_name,
      base: null,
      options: layer ? { name: `${name}Options`, fields: fields_of(layer[1]), accessor: 'options' } : null,
      other_options: find('TORCHLET_OPTIONS').map(([own, text, accessor]) => ({
        name: own,
        fields: fields_of(text),
        accessor,
      })),
      properties: fields_of(layer?.[2] ?? ''),
      methods: read_declarations(body, 'TORCHLET_METHOD'),
      spatial_dims,
    };
  });
}

/**
 * @template T
 * @param {string} folder
 * @param {string} extension
 * @param {(source: string) => T[]} read
 * @returns {SourceFile<T>[]}
 */
function scan(folder, extension, read) {
  const names = readdirSync(folder).filter((name) => name.endsWith(extension));
  return names.sort().map((name) => {
    try {
      return { stem: name.slice(0, -extension.length), items: read(read_source(join(folder, name))) };
    } catch (cause) {
      throw new Error(`in ${join(folder, name)}`, { cause });
    }
  });
}

/** @param {string} folder */
export const scan_ops = (folder) => scan(folder, '.cpp', (source) => read_declarations(source, 'TORCHLET_OP'));

/**
 * @param {string} folder
 * @returns {SourceFile<LayerClass>[]}
 */
export function scan_layers(folder) {
  const files = scan(folder, '.h', read_classes);
  const classes = files.flatMap((file) => file.items);
  for (const own of classes) own.base = classes.find((other) => other.name === own.base_name) ?? null;
  return files;
}

/**
 * A class and its bases, most derived first.
 * @param {LayerClass} own
 * @returns {LayerClass[]}
 */
export const lineage = (own) => [own, ...(own.base ? lineage(own.base) : [])];
