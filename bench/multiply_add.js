// The most that this engine and processor can do: a wasm loop of nothing but independent multiply-adds.
import { leb128 } from '../scripts/leb128.js';

const ACCUMULATORS = 12;
const FLOPS_EACH = 8;

const [I32, V128, NO_RESULT, FUNCTION_TYPE] = [0x7f, 0x7b, 0x40, 0x60];
const [LOOP, END, BRANCH_IF, GET, SET, TEE, I32_CONST, I32_SUB] = [0x03, 0x0b, 0x0d, 0x20, 0x21, 0x22, 0x41, 0x6b];
const SECTIONS = { type: 1, function: 3, export: 7, code: 10 };

/** @param {number[]} bytes */
const sized = (bytes) => [...leb128(bytes.length), ...bytes];
const [SPLAT, EXTRACT_LANE, ADD, MULTIPLY, MULTIPLY_ADD] = [17, 27, 228, 230, 261].map((op) => [0xfd, ...leb128(op)]);

/**
 * A module that exports `f(steps, seed)`. Every accumulator starts from the seed and reaches the result, so that the
 * compiler can neither merge nor drop any.
 * @param {boolean} is_relaxed
 */
function assemble(is_relaxed) {
  const [STEPS, SEED, FACTOR] = [0, 1, 2];
  const sums = Array.from({ length: ACCUMULATORS }, (_, at) => FACTOR + 1 + at);
  /** @param {number} sum */
  const step = (sum) =>
    is_relaxed
      ? [GET, FACTOR, GET, FACTOR, GET, sum, ...MULTIPLY_ADD, SET, sum]
      : [GET, sum, GET, FACTOR, ...MULTIPLY, GET, FACTOR, ...ADD, SET, sum];
  const body = [
    [1, 1 + ACCUMULATORS, V128],
    [FACTOR, ...sums].map((local) => [GET, SEED, ...SPLAT, SET, local]),
    [LOOP, NO_RESULT, sums.map(step), GET, STEPS, I32_CONST, 1, I32_SUB, TEE, STEPS, BRANCH_IF, 0, END],
    [GET, FACTOR, sums.map((sum) => [GET, sum, ...ADD]), EXTRACT_LANE, 0, END],
  ].flat(3);
  return Uint8Array.of(
    ...new TextEncoder().encode('\0asm\x01\0\0\0'),
    ...[SECTIONS.type, ...sized([1, FUNCTION_TYPE, 2, I32, I32, 1, I32])],
    ...[SECTIONS.function, ...sized([1, 0])],
    ...[SECTIONS.export, ...sized([1, ...sized(['f'.charCodeAt(0)]), 0, 0])],
    ...[SECTIONS.code, ...sized([1, ...sized(body)])],
  );
}

/**
 * Does `flops` of arithmetic at each call.
 * @param {number} flops
 * @param {boolean} is_relaxed
 * @returns {import('./timing.js').Contender}
 */
export function multiply_add_contender(flops, is_relaxed) {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(assemble(is_relaxed)));
  const loop = /** @type {(steps: number, seed: number) => number} */ (exports.f);
  return { run: () => [loop(Math.round(flops / (ACCUMULATORS * FLOPS_EACH)), 0)] };
}
