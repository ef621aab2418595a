// Wasm has no carry-less multiply, so zlib's CRC looks up every byte and takes longer than the rest of a load. This
// first shrinks a block to a short one with the same CRC, using only XOR.
//
// The CRC's polynomial divides x^300 + x^155 + x^117 + x^89 + 1. Squaring is linear over bits, so it also divides that
// polynomial in x^128. Hence a 16-byte word may be cleared if it is XORed into the words 145, 183, 211 and 300 later.
#include "io/checksum.h"

#include <wasm_simd128.h>
#include <zlib.h>

#include <array>
#include <cstring>

#include "tensor/pool.h"

namespace torchlet::io {
namespace {

constexpr size_t kDegree = 300;
constexpr size_t kWordBytes = sizeof(v128_t);

uint32_t table_crc32(uint32_t crc, const void* data, size_t size) {
  return crc32_z(crc, static_cast<const Bytef*>(data), size);
}

// A word, with what the cleared words before it have added. `cleared` points at its own place among them.
[[gnu::always_inline]] inline v128_t fold(const std::byte* word, const v128_t* cleared) {
  return wasm_v128_load(word) ^ cleared[-145] ^ cleared[-183] ^ cleared[-211] ^ cleared[-300];
}

}  // namespace

uint32_t update_crc32(uint32_t crc, std::span<const std::byte> bytes) {
  const size_t words = bytes.size() / kWordBytes;
  if (words < 2 * kDegree) return bytes.empty() ? crc : table_crc32(crc, bytes.data(), bytes.size());

  // Zeros stand for the words before the block, and for those at its end, which are not cleared.
  const size_t count = words - kDegree;
  const Buffer scratch = Buffer::of<v128_t>(words + kDegree);
  v128_t* cleared = scratch.data<v128_t>() + kDegree;
  std::memset(cleared - kDegree, 0, kDegree * kWordBytes);
  std::memset(cleared + count, 0, kDegree * kWordBytes);

  // A CRC so far is the same as a change to the first four bytes.
  const std::byte* data = bytes.data();
  cleared[0] = wasm_v128_load(data) ^ wasm_u32x4_make(~crc, 0, 0, 0);
#pragma clang loop unroll_count(4)
  for (size_t at = 1; at < count; ++at) cleared[at] = fold(data + (at * kWordBytes), cleared + at);

  std::array<v128_t, kDegree> rest;
  for (size_t at = count; at < words; ++at) rest[at - count] = fold(data + (at * kWordBytes), cleared + at);
  return update_crc32(table_crc32(~0U, rest.data(), sizeof(rest)), bytes.subspan(words * kWordBytes));
}

}  // namespace torchlet::io
