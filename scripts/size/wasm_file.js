// Reads the parts of a wasm file that decide its size, and renames its functions.
import { leb128 } from '../leb128.js';

const HEADER_BYTES = 8;
export const SECTION = { custom: 0, code: 10, data: 11 };
const FUNCTION_NAMES = 1;

/** Reads LEB128 numbers, and the runs of bytes that they measure. */
class Reader {
  #bytes;
  #at = 0;

  /** @param {Buffer} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.#bytes[this.#at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  run() {
    const length = this.number();
    return this.#bytes.subarray(this.#at, (this.#at += length));
  }

  /** The rest, as sections or subsections. */
  sections() {
    const sections = [];
    while (this.#at < this.#bytes.length) sections.push({ id: this.number(), contents: this.run() });
    return sections;
  }
}

/** @param {Buffer} file */
export const read_sections = (file) => new Reader(file.subarray(HEADER_BYTES)).sections();

/**
 * The functions that a file defines, in its order. It must have been linked with their names.
 * @param {Buffer} file
 * @returns {{ index: number, name: string, body: Buffer }[]}
 */
export function read_functions(file) {
  /** @type {Buffer[]} */
  let bodies = [];
  /** @type {{ index: number, name: string }[]} */
  let names = [];
  for (const { id, contents } of read_sections(file)) {
    const section = new Reader(contents);
    if (id === SECTION.code) bodies = Array.from({ length: section.number() }, () => section.run());
    if (id !== SECTION.custom || String(section.run()) !== 'name') continue;

    for (const part of section.sections().filter((own) => own.id === FUNCTION_NAMES)) {
      const list = new Reader(part.contents);
      names = Array.from({ length: list.number() }, () => ({ index: list.number(), name: String(list.run()) }));
    }
  }
  // The imported functions come first.
  return names.slice(-bodies.length).map((own, at) => ({ ...own, body: bodies[at] }));
}

/** @type {(value: number) => Buffer} */
const number = (value) => Buffer.from(leb128(value));

/** @param {Buffer[]} parts */
function run(...parts) {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([number(bytes.length), bytes]);
}

/**
 * The same file with other names for its functions.
 * @param {Buffer} file
 * @param {{ index: number, name: string }[]} functions In the file's order.
 */
export function with_names(file, functions) {
  const entries = functions.flatMap(({ index, name }) => [number(index), run(Buffer.from(name))]);
  const names = [run(Buffer.from('name')), number(FUNCTION_NAMES), run(number(functions.length), ...entries)];
  const sections = [
    ...read_sections(file).filter(({ id }) => id !== SECTION.custom),
    { id: SECTION.custom, contents: Buffer.concat(names) },
  ];
  return Buffer.concat([
    file.subarray(0, HEADER_BYTES),
    ...sections.flatMap(({ id, contents }) => [number(id), run(contents)]),
  ]);
}
