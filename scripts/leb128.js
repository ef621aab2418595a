/**
 * The bytes of an unsigned 32-bit integer in LEB128, which both WebAssembly and Protocol Buffers use.
 * @param {number} value
 * @returns {number[]}
 */
export const leb128 = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...leb128(value >>> 7)]);
