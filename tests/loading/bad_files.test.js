import * as torch from 'torchlet';
import { nn } from 'torchlet';
import { describe, expect, test } from 'vitest';

import {
  join,
  little_endian,
  npy,
  pickle,
  pickled_tensor,
  pickled_text,
  safetensors,
  torch_archive,
  zip,
} from './forge.js';
import { checkpoint, expect_weights, Tiny, weights } from './tiny.js';

const FOUR_FLOATS = new Uint8Array(new Float32Array([1, 2, 3, 4]).buffer);
const one_tensor = (fields) =>
  safetensors({ x: { dtype: 'F32', shape: [4], data_offsets: [0, 16], ...fields } }, FOUR_FLOATS);
const one_view = (fields, storage) =>
  torch_archive(pickled_tensor({ count: 4, ...fields }), { data: FOUR_FLOATS, ...storage });

// Each level is a pair of the level below, so 40 levels stand for 2^40 values.
const doubling = pickle(']q\0', 'h\0h\0\x86q\0'.repeat(40));

test('the forged files are sound until they are spoilt', () => {
  expect(torch.load_sync(one_tensor({})).x.tolist()).toEqual([1, 2, 3, 4]);
  expect(torch.load_sync(one_view({ offset: 1, size: 2, stride: 2 })).tolist()).toEqual([2, 4]);
  expect(torch.load_sync(npy('<f4', '2L, 2L', FOUR_FLOATS)).shape).toEqual([2, 2]);
});

describe('is refused without growing memory', () => {
  test.each([
    ['an empty file', join(), /empty/],
    ['an ONNX model', join('\x08\x07\x12\x07pytorch\x1a\x062.10.0:'), /ONNX/],
    ['a page after a byte order mark', join('\xef\xbb\xbf\n<html></html>'), /HTML/],
    ['a gzip file', join('\x1f\x8b\x08\0\0\0\0\0\0\x03'), /gzip/],
    ['a tar archive', join('a'.padEnd(257, '\0'), 'ustar'.padEnd(767, '\0')), /tar archive.*unpack it/],
    ['text', join('Entry not found'), /not a torch.save.*'Entry not found'/],
    ["a server's JSON error", join('{"error":"Invalid token"}'), /no weight_map.*Invalid token/],
    ['an index with no location', join('{"weight_map":{"x":"x.bin"}}'), /URL or path/],
    ['a checkpoint inside a ZIP', zip({ name: 'model.pt', data: join('PK') }), /unpack it.*'model.pt'/],
    ['a .pt2 file', zip({ name: 'model/archive_format', data: join('pt2') }), /\.pt2/],

    ['a header longer than the file', join(little_endian(2 ** 31, 8), '{"x":1}'), /incomplete/],
    ['a header longer than any file', join(little_endian(2n ** 63n, 8), '{"x":1}'), /incomplete/],
    ['a header that is not JSON', safetensors('{"x":}'), /not valid JSON/],
    ['JSON nested too deeply', safetensors(`{"x":${'['.repeat(1e4)}${']'.repeat(1e4)}}`), /256 levels of nesting/],
    ['data past the end', one_tensor({ shape: [2 ** 28], data_offsets: [0, 2 ** 30] }), /incomplete/],
    ['offsets in the wrong order', one_tensor({ data_offsets: [16, 0] }), /data_offsets/],
    ['a shape that its bytes do not fill', one_tensor({ shape: [5] }), /shape \[5\] needs 20 bytes, got 16/],
    ['a shape that overflows', one_tensor({ shape: [2 ** 32, 2 ** 32] }), /damaged/],
    ['a negative shape', one_tensor({ shape: [-2, -2] }), /damaged/],
    ['a tensor with no dtype', one_tensor({ dtype: undefined }), /'x' no dtype/],
    ['a uint64 beyond int64', npy('<u8', '1,', little_endian(2n ** 63n, 8)), /does not fit int64/],
    ['an array cut short', npy('<f4', '1000000000,', FOUR_FLOATS), /incomplete/],

    ['a view past its storage', one_view({ offset: 1 }), /inside its storage/],
    ['a negative stride', one_view({ offset: 3, stride: -1 }), /inside its storage/],
    ['a storage smaller than it is said to be', one_view({ count: 2 ** 28, size: 1 }), /storage '0'/],
    ['a missing storage', torch_archive(pickled_tensor({ count: 4 }), { name: 'x', data: join() }), /archive\/data\/0/],
    ['a bad CRC', one_view({}, { crc: 1 }), /'archive\/data\/0' fails its CRC/],
    ['a bad deflate stream', one_view({}, { method: 8 }), /cannot be decompressed/],
    ['another kind of compression', one_view({}, { method: 12 }), /other than deflate/],
    ['a size that deflate cannot reach', one_view({}, { method: 8, size: 2 ** 30 }), /cannot hold/],
    [
      'a storage that inflates past its count',
      one_view({}, { method: 8, data: new Uint8Array(1e6), size: 1e9 }),
      /storage '0'/,
    ],
    [
      'a pickle that inflates too far',
      zip({ name: 'data.pkl', data: new Uint8Array(1e6), method: 8, size: 1e9 }),
      /limit/,
    ],

    ['a string longer than the file', pickle('X\xff\xff\xff\x7f'), /incomplete/],
    ['a memo index out of the blue', pickle('Nr\xff\xff\xff\x00'), /memo/],
    ['a reference to nothing', pickle('h\x05'), /damaged/],
    ['an empty stack', pickle('R'), /damaged/],
    ['an unknown opcode', pickle('\xff'), /opcode/],
    ['a pickle nested too deeply', pickle('N', '\x85'.repeat(5000)), /256 levels of nesting/],
    ['nesting hidden behind references', pickle('(Nq\0', 'h\0\x85q\0'.repeat(5000), 't'), /256 levels of nesting/],
    ['references that double at each level', doubling, /16777216 values/],
  ])('%s', (_, bytes, message) => {
    const before = torch.memory();
    expect(() => torch.load_sync(bytes)).toThrow(message);
    expect(torch.memory().tensors).toBe(before.tensors);
    expect(torch.memory().heap_bytes - before.heap_bytes).toBeLessThan(8 << 20);
  });
});

test('overlapping tensors are refused', () => {
  const whole = { dtype: 'F32', shape: [4], data_offsets: [0, 16] };
  expect(() => torch.load_sync(safetensors({ x: whole, y: whole }, FOUR_FLOATS))).toThrow(/overlap/);
});

test('a dtype that has no counterpart is named, not skipped', async () => {
  const bytes = safetensors({ weight: { dtype: 'F4', shape: [1, 2], data_offsets: [0, 1] } }, join('\0'));
  await expect(new nn.Linear(2, 1, false).load(bytes)).rejects.toThrow(/'weight' is .*unsupported: dtype F4/);
});

test.each([1, 4799, 9599, 9600, 9617, 262_144, 600_001])(
  'the CRC of %i bytes catches a change at either end',
  (count) => {
    const data = Uint8Array.from({ length: count }, (_, at) => Math.imul(at + 1, 2654435761) >>> 24);
    const file = torch_archive(pickled_tensor({ count, storage: 'ByteStorage' }), { data });
    expect(
      torch
        .load_sync(file)
        .data()
        .every((byte, at) => byte === data[at]),
    ).toBe(true);

    const start = new TextDecoder('latin1').decode(file).indexOf('data/0') + 'data/0'.length;
    for (const at of [start, start + (count >> 1), start + count - 1]) {
      expect(() => torch.load_sync(file.with(at, file[at] ^ 1))).toThrow(/CRC/);
    }
  },
);

test('a bad CRC is caught when a module reads only part of a storage', async () => {
  const dict = join('}', pickled_text('part'), pickled_tensor({ count: 4, offset: 1, size: 2 }), 's');
  const module = new nn.Module();
  module.register_buffer('part', torch.zeros([2]));
  await expect(module.load(torch_archive(dict, { data: FOUR_FLOATS, crc: 1 }))).rejects.toThrow(/CRC/);
  await module.load(torch_archive(dict, { data: FOUR_FLOATS }));
  expect(module.part.tolist()).toEqual([2, 3]);
});

test('a bad CRC in the last tensor leaves every weight as it was', async () => {
  const bytes = await checkpoint('plain.pt');
  const text = (data) => new TextDecoder('latin1').decode(data);
  bytes[text(bytes).lastIndexOf(text(weights['head.bias'].data()))] ^= 1;

  const model = new Tiny();
  const before = model.save();
  await expect(model.load(bytes)).rejects.toThrow(/CRC/);
  expect(model.save()).toEqual(before);
});

test.each(['legacy.pth', 'rezipped.pt', 'tied.safetensors', 'compressed.npz'])(
  'any part of the start of %s is refused, and any changed byte loads or throws an Error',
  async (name) => {
    const bytes = await checkpoint(name);
    // ZIP64 has no need of the last 22 bytes.
    for (let at = 0; at < bytes.length - 22; at += 7) {
      expect(() => torch.load_sync(bytes.subarray(0, at))).toThrow(/incomplete|empty/);
      try {
        torch.scope(() => void torch.load_sync(bytes.with(at, bytes[at] ^ (1 << (at % 8)))));
      } catch (error) {
        expect(error.message).toMatch(/^load_sync: /);
      }
    }
    const model = new Tiny();
    await model.load(bytes);
    expect_weights(model);
  },
);
