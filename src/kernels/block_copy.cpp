#include "kernels/block_copy.h"

#include <algorithm>
#include <cstring>

#include "kernels/simd.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using RowCopy = void (*)(size_t count, const std::byte* source, size_t source_step, std::byte* destination,
                         size_t destination_step);

constexpr size_t kVectorBytes = 16;

template <class To, class From>
[[clang::minsize]] void convert_row(size_t count, const std::byte* source, size_t source_step, std::byte* destination,
                                    size_t destination_step) {
  for (; count > 0; --count, source += source_step, destination += destination_step) {
    *reinterpret_cast<To*>(destination) = convert_element<To>(*reinterpret_cast<const From*>(source));
  }
}

// Pixels and masks to floats, and the like: common enough for a loop that the compiler can vectorise.
template <class To, class From>
void convert_dense_row(size_t count, const std::byte* source, size_t /*step*/, std::byte* destination,
                       size_t /*step*/) {
  const auto* __restrict from = reinterpret_cast<const From*>(source);
  auto* __restrict to = reinterpret_cast<To*>(destination);
  for (size_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
}

void copy_dense_row(size_t count, const std::byte* source, size_t step, std::byte* destination, size_t /*step*/) {
  constexpr size_t kWorthLeavingWasm = 256;  // The engine runs `memory.copy` as a call into itself.
  const size_t bytes = count * step;
  if (bytes >= kWorthLeavingWasm || bytes < kVectorBytes) {
    std::memcpy(destination, source, bytes);
    return;
  }
  // The last vector overlaps the one before it.
  const size_t last = bytes - kVectorBytes;
  for (size_t at = 0;; at = std::min(at + kVectorBytes, last)) {
    wasm_v128_store(destination + at, wasm_v128_load(source + at));
    if (at == last) break;
  }
}

void fill_row_of_words(size_t count, const std::byte* source, size_t /*step*/, std::byte* destination,
                       size_t /*step*/) {
  const simd::Float4 value = wasm_v128_load32_splat(source);
  auto* to = reinterpret_cast<float*>(destination);
  size_t i = 0;
#pragma clang loop unroll_count(4)
  for (; i + simd::kLanes <= count; i += simd::kLanes) simd::store(to + i, value);
  simd::store(to + i, value, count - i);
}

RowCopy choose_row_copy(size_t columns, const Block& source, const Block& destination) {
  const size_t size = element_size(source.dtype);
  const bool writes_dense = destination.column_step == element_size(destination.dtype);
  if (writes_dense && source.column_step == size) {
    if (source.dtype == destination.dtype && columns * size >= kVectorBytes) return copy_dense_row;
    if (destination.dtype == DType::kFloat32) {
      if (source.dtype <= DType::kUInt8) return convert_dense_row<float, uint8_t>;
      if (source.dtype == DType::kInt32) return convert_dense_row<float, int32_t>;
    }
    if (destination.dtype == DType::kBool) {
      if (source.dtype == DType::kUInt8) return convert_dense_row<bool, uint8_t>;
      if (source.dtype == DType::kFloat32) return convert_dense_row<bool, float>;
    }
    // To and from the int64 loops, which all the integers share.
    if (destination.dtype == DType::kInt64) {
      if (source.dtype <= DType::kUInt8) return convert_dense_row<int64_t, uint8_t>;
      if (source.dtype == DType::kInt32) return convert_dense_row<int64_t, int32_t>;
    }
    if (source.dtype == DType::kInt64) {
      if (destination.dtype == DType::kUInt8) return convert_dense_row<uint8_t, int64_t>;
      if (destination.dtype == DType::kInt32) return convert_dense_row<int32_t, int64_t>;
    }
  }
  if (writes_dense && source.column_step == 0 && source.dtype == destination.dtype && size == sizeof(float)) {
    return fill_row_of_words;
  }
  return visit_dtype(destination.dtype, [&]<class To>(To) {
    return visit_dtype(source.dtype, []<class From>(From) -> RowCopy { return convert_row<To, From>; });
  });
}

// `source` runs down the rows and `destination` along them. Tiles keep both within the first-level cache.
void transpose_words(size_t rows, size_t columns, const Block& source, const Block& destination) {
  constexpr size_t kTile = 32;
  for (size_t row = 0; row < rows; row += kTile) {
    for (size_t column = 0; column < columns; column += kTile) {
      const std::byte* from = source.data + (row * source.row_step) + (column * source.column_step);
      std::byte* to = destination.data + (row * destination.row_step) + (column * destination.column_step);
      xnnpack::kTranspose(reinterpret_cast<const uint32_t*>(from), reinterpret_cast<uint32_t*>(to), source.column_step,
                          destination.row_step, std::min(kTile, rows - row), std::min(kTile, columns - column));
    }
  }
}

}  // namespace

void copy_block(size_t rows, size_t columns, const Block& source, const Block& destination) {
  constexpr size_t kWord = sizeof(float);
  if (rows > 1 && source.dtype == destination.dtype && element_size(source.dtype) == kWord &&
      source.row_step == kWord && source.column_step > kWord && destination.column_step == kWord) {
    transpose_words(rows, columns, source, destination);
    return;
  }

  const RowCopy copy_row = choose_row_copy(columns, source, destination);
  for (size_t row = 0; row < rows; ++row) {
    copy_row(columns, source.data + (row * source.row_step), source.column_step,
             destination.data + (row * destination.row_step), destination.column_step);
  }
}

}  // namespace torchlet::kernels
