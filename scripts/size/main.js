// `npm run size`: the download against its budget, and what takes the bytes. With a pattern, lists the functions whose
// names match it. `--no-build` uses the package as it was last built.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

import { build_package, linked } from '../build.js';
import { BUDGET_BYTES, gzipped_bytes, measure_download } from './download.js';
import { read_functions, read_sections, SECTION } from './wasm_file.js';

const LISTED_FUNCTIONS = 25;
const NAME_WIDTH = 100;

/** @type {(first: number | string, second: number | string, label: string) => void} */
const print_row = (first, second, label) =>
  console.log(...[first, second].map((cell) => cell.toLocaleString('en').padStart(9)), ` ${label}`);

function print_download() {
  const { scripts, wasm_files } = measure_download();
  print_row('gzipped', 'with JS', `(at most ${BUDGET_BYTES.toLocaleString('en')})`);
  for (const { path, bytes } of scripts) print_row(bytes, '', path);
  for (const { path, bytes, total } of wasm_files) print_row(bytes, total, path);
  if (wasm_files.some(({ total }) => total > BUDGET_BYTES)) process.exitCode = 1;
}

/**
 * The namespace that a function is in, whatever its result and template arguments.
 * @param {string} name
 */
function part_of(name) {
  let outer = name.replaceAll('(anonymous namespace)', '');
  while (/<[^<>]*>/.test(outer)) outer = outer.replaceAll(/<[^<>]*>/g, '');
  const own = outer.split('(')[0].split(' ');
  const namespace = /^(std|torchlet(::(kernels|ops|io|nn|graph|bindings))?)(?=::)/;
  return own.map((word) => namespace.exec(word)?.[0]).findLast(Boolean) ?? 'C libraries';
}

/** @param {Buffer} file */
function print_parts(file) {
  /** @type {Map<string, Buffer[]>} */
  const parts = new Map();
  /** @type {(part: string, bytes: Buffer) => unknown} */
  const add = (part, bytes) => parts.get(part)?.push(bytes) ?? parts.set(part, [bytes]);
  for (const { name, body } of read_functions(file)) add(part_of(name), body);
  for (const { id, contents } of read_sections(file)) if (id === SECTION.data) add('tables and messages', contents);

  print_row('gzipped', 'bytes', '(each part alone, as linked)');
  [...parts]
    .map(([part, pieces]) => ({ part, bytes: Buffer.concat(pieces) }))
    .sort((a, b) => b.bytes.length - a.bytes.length)
    .forEach(({ part, bytes }) => print_row(gzipped_bytes(bytes), bytes.length, part));
}

/** @type {(file: Buffer, pattern: RegExp) => void} */
function print_functions(file, pattern) {
  const functions = read_functions(file).filter(({ name }) => pattern.test(name));
  const all = Buffer.concat(functions.map(({ body }) => body));
  print_row(gzipped_bytes(all), all.length, `in ${functions.length} functions, of which the largest are`);
  for (const { name, body } of functions.sort((a, b) => b.body.length - a.body.length).slice(0, LISTED_FUNCTIONS)) {
    const short = name.replaceAll(/torchlet::|std::__2::|\(anonymous namespace\)::/g, '');
    print_row('', body.length, short.slice(0, NAME_WIDTH));
  }
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'no-build': { type: 'boolean' } } });
if (!values['no-build']) await build_package();

const file = readFileSync(linked('torchlet-relaxed.wasm'));
print_download();
console.log();
print_parts(file);
console.log();
print_functions(file, new RegExp(positionals.join('|')));
