#include "kernels/block_copy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "kernels/simd.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using RowCopy = void (*)(size_t count, const std::byte* source, ptrdiff_t source_step, std::byte* destination,
                         ptrdiff_t destination_step);

using simd::kVectorBytes;

template <class To, class From>
[[clang::minsize]] void convert_row(size_t count, const std::byte* source, ptrdiff_t source_step,
                                    std::byte* destination, ptrdiff_t destination_step) {
  for (; count > 0; --count, source += source_step, destination += destination_step) {
    *reinterpret_cast<To*>(destination) = convert_element<To>(*reinterpret_cast<const From*>(source));
  }
}

// Pixels and masks to floats, and the like: common enough for a loop that the compiler can vectorise.
template <class To, class From>
void convert_dense_row(size_t count, const std::byte* source, ptrdiff_t /*step*/, std::byte* destination,
                       ptrdiff_t /*step*/) {
  const auto* __restrict from = reinterpret_cast<const From*>(source);
  auto* __restrict to = reinterpret_cast<To*>(destination);
  for (size_t i = 0; i < count; ++i) to[i] = convert_element<To>(from[i]);
}

template <class Word>
TORCHLET_INLINE void move_word(const std::byte* source, std::byte* destination) {
  Word word;
  __builtin_memcpy(&word, source, sizeof(Word));
  __builtin_memcpy(destination, &word, sizeof(Word));
}

// A run's last word may overlap the one before it.
template <class Word>
[[clang::no_builtin("memcpy", "memmove")]] void move_runs(size_t count, size_t bytes, const std::byte* source,
                                                          ptrdiff_t source_step, std::byte* destination,
                                                          ptrdiff_t destination_step) {
  const size_t last = bytes - sizeof(Word);
  if (last == 0) {
#pragma clang loop vectorize(disable)
    for (; count > 0; --count, source += source_step, destination += destination_step)
      move_word<Word>(source, destination);
  }
  for (; count > 0; --count, source += source_step, destination += destination_step) {
    for (size_t at = 0; at == 0 || (sizeof(Word) == kVectorBytes && at < last); at += sizeof(Word))
      move_word<Word>(source + at, destination + at);
    move_word<Word>(source + last, destination + last);
  }
}

// Copies `count` runs of `bytes` adjacent bytes.
void copy_runs(size_t count, size_t bytes, const std::byte* source, ptrdiff_t source_step, std::byte* destination,
               ptrdiff_t destination_step) {
  if (bytes >= kLeastMemcpyBytes) {
    for (; count > 0; --count, source += source_step, destination += destination_step)
      std::memcpy(destination, source, bytes);
  } else if (bytes > 0) {
    static constexpr std::array kByWidth = {move_runs<uint8_t>, move_runs<uint16_t>, move_runs<uint32_t>,
                                            move_runs<uint64_t>, move_runs<v128_t>};
    kByWidth[std::bit_width(std::min(bytes, kVectorBytes)) - 1](count, bytes, source, source_step, destination,
                                                                destination_step);
  }
}

// Fills each row, which is a vector long at least, with its source's one element.
void fill_rows(size_t rows, size_t bytes, const Block& source, const Block& destination) {
  const size_t size = destination.column_step;
  for (size_t row = 0; row < rows; ++row) {
    const std::byte* from = source.at(row, 0);
    std::byte* to = destination.at(row, 0);
    v128_t value = wasm_v128_load8_splat(from);
    if (size > 1) value = size == sizeof(float) ? wasm_v128_load32_splat(from) : wasm_v128_load64_splat(from);
    std::byte* last = to + bytes - kVectorBytes;
    for (; to < last; to += kVectorBytes) wasm_v128_store(to, value);
    wasm_v128_store(last, value);
  }
}

RowCopy choose_conversion(const Block& source, const Block& destination) {
  const DType from = source.dtype == DType::kBool ? DType::kUInt8 : source.dtype;
  const DType to = destination.dtype;
  if (destination.column_step == element_size(to) && source.column_step == element_size(from)) {
    if (to == DType::kFloat32 && from == DType::kUInt8) return convert_dense_row<float, uint8_t>;
    if (to == DType::kFloat32 && from == DType::kInt32) return convert_dense_row<float, int32_t>;
    if (to == DType::kFloat32 && from == DType::kInt64) return convert_dense_row<float, int64_t>;
    if (to == DType::kInt32 && from == DType::kFloat32) return convert_dense_row<int32_t, float>;
    if (to == DType::kBool && from == DType::kUInt8) return convert_dense_row<bool, uint8_t>;
    if (to == DType::kBool && from == DType::kInt32) return convert_dense_row<bool, int32_t>;
    if (to == DType::kBool && from == DType::kFloat32) return convert_dense_row<bool, float>;
    // To and from the int32 and int64 loops, which narrower integers share.
    if (to == DType::kInt32 && from == DType::kUInt8) return convert_dense_row<int32_t, uint8_t>;
    if (to == DType::kUInt8 && from == DType::kInt32) return convert_dense_row<uint8_t, int32_t>;
    if (to == DType::kInt64 && from == DType::kUInt8) return convert_dense_row<int64_t, uint8_t>;
    if (to == DType::kInt64 && from == DType::kInt32) return convert_dense_row<int64_t, int32_t>;
    if (to == DType::kInt32 && from == DType::kInt64) return convert_dense_row<int32_t, int64_t>;
  }
  return visit_dtype(to, [&]<class To>(To) {
    return visit_dtype(source.dtype, []<class From>(From) -> RowCopy {
      if constexpr (std::is_same_v<To, From>) {
        return nullptr;
      } else {
        return convert_row<To, From>;
      }
    });
  });
}

// In both transposes, `source` runs down the rows and `destination` along them.
// Tiles keep both within the first-level cache, and are long if they cannot be wide.
void transpose_words(size_t rows, size_t columns, const Block& source, const Block& destination) {
  constexpr size_t kSide = 32;
  constexpr size_t kNarrow = 8;
  const size_t tile = std::min(rows, columns) <= kNarrow ? kNarrow * kSide : kSide;
  for (size_t row = 0; row < rows; row += tile) {
    for (size_t column = 0; column < columns; column += tile) {
      const std::byte* from = source.at(row, column);
      std::byte* to = destination.at(row, column);
      xnnpack::kTranspose(reinterpret_cast<const uint32_t*>(from), reinterpret_cast<uint32_t*>(to), source.column_step,
                          destination.row_step, std::min(tile, rows - row), std::min(tile, columns - column));
    }
  }
}

constexpr size_t kByteTile = 8;

// Interleaving the two halves of a tile three times transposes it. The last tiles overlap the ones before them.
void transpose_bytes(size_t rows, size_t columns, const Block& source, const Block& destination) {
  const auto low = [](v128_t a, v128_t b) {
    return wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  };
  const auto high = [](v128_t a, v128_t b) {
    return wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  };
  const auto from_step = static_cast<ptrdiff_t>(source.column_step);
  const auto to_step = static_cast<ptrdiff_t>(destination.row_step);
  const size_t height = std::min(rows, kByteTile);
  for (size_t row = 0; row < rows; row += kByteTile) {
    row = std::min(row, rows - height);
    for (size_t column = 0; column < columns; column += kByteTile) {
      column = std::min(column, columns - kByteTile);
      const std::byte* from = source.at(row, column);
      std::array<v128_t, kByteTile / 2> tile;
#pragma unroll
      for (size_t at = 0; at < tile.size(); ++at, from += from_step) {
        tile[at] = low(wasm_v128_load64_zero(from), wasm_v128_load64_zero(from + (std::ssize(tile) * from_step)));
      }
      tile = {low(tile[0], tile[2]), high(tile[0], tile[2]), low(tile[1], tile[3]), high(tile[1], tile[3])};
      tile = {low(tile[0], tile[2]), high(tile[0], tile[2]), low(tile[1], tile[3]), high(tile[1], tile[3])};

      std::byte* to = destination.at(row, column);
#pragma unroll
      for (size_t at = 0; at < tile.size(); ++at, to += 2 * to_step) {
        if (2 * at < height) wasm_v128_store64_lane(to, tile[at], 0);
        if ((2 * at) + 1 < height) wasm_v128_store64_lane(to + to_step, tile[at], 1);
      }
    }
  }
}

}  // namespace

void copy_block(size_t rows, size_t columns, const Block& source, const Block& destination) {
  const size_t size = element_size(source.dtype);
  const bool converts = source.dtype != destination.dtype;
  if (!converts && destination.column_step == size) {
    const size_t bytes = columns * size;
    if (source.column_step == size)
      return copy_runs(rows, bytes, source.data, source.row_step, destination.data, destination.row_step);
    if (source.column_step == 0 && bytes >= kVectorBytes) return fill_rows(rows, bytes, source, destination);
    if (source.row_step == size && source.column_step > size) {
      if (size == sizeof(float) && rows > 1) return transpose_words(rows, columns, source, destination);
      if (size == 1 && rows > 1 && columns >= kByteTile) return transpose_bytes(rows, columns, source, destination);
    }
  }

  // A row is a call, so short rows are copied as columns.
  constexpr size_t kShortRow = 8;
  if (columns < kShortRow && rows > columns) {
    const auto turned = [](Block block) { return Block{block.data, block.dtype, block.column_step, block.row_step}; };
    return copy_block(columns, rows, turned(source), turned(destination));
  }

  const RowCopy convert = converts ? choose_conversion(source, destination) : nullptr;
  for (size_t row = 0; row < rows; ++row) {
    const std::byte* from = source.at(row, 0);
    std::byte* to = destination.at(row, 0);
    if (converts) {
      convert(columns, from, source.column_step, to, destination.column_step);
    } else {
      copy_runs(columns, size, from, source.column_step, to, destination.column_step);
    }
  }
}

void transpose(size_t rows, size_t columns, const float* input, float* output) {
  constexpr size_t kFloat = sizeof(float);
  auto* source = reinterpret_cast<std::byte*>(const_cast<float*>(input));
  copy_block(columns, rows, {source, DType::kFloat32, kFloat, columns * kFloat},
             {reinterpret_cast<std::byte*>(output), DType::kFloat32, rows * kFloat, kFloat});
}

}  // namespace torchlet::kernels
