import type { DType, TensorData } from './types.js';

export interface DTypeInfo {
  name: DType;
  /** The position in C++'s `DType`. */
  index: number;
  array: {
    new (length: number): TensorData;
    new (buffer: ArrayBufferLike, offset: number, length: number): TensorData;
    name: string;
  };
  /** Array items to an element. */
  width: number;
  /** The range of an integer dtype that JavaScript numbers can fill. */
  limits?: [number, number];
}

const describe = (name: DType, array: DTypeInfo['array'], limits?: [number, number]): Omit<DTypeInfo, 'index'> => ({
  name,
  array,
  width: name === 'complex64' ? 2 : 1,
  limits,
});

export const DTYPES: DTypeInfo[] = [
  describe('bool', Uint8Array),
  describe('uint8', Uint8Array, [0, 255]),
  describe('int8', Int8Array, [-128, 127]),
  describe('int32', Int32Array, [-(2 ** 31), 2 ** 31 - 1]),
  describe('int64', BigInt64Array, [-(2 ** 63), 2 ** 63 - 1024]),
  describe('float32', Float32Array),
  describe('complex64', Float32Array),
].map((info, index) => ({ ...info, index }));

export const DTYPE_NAMED = new Map<unknown, DTypeInfo>(DTYPES.map((info) => [info.name, info]));

/** The class's name, which holds for an array from another realm and for a Node `Buffer`. */
export const array_name = (array: unknown): string | undefined =>
  ArrayBuffer.isView(array) ? (array as Uint8Array)[Symbol.toStringTag] : undefined;
