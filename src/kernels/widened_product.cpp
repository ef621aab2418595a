#include "kernels/widened_product.h"

#include <array>

#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::Int4;
using simd::kLanes;

constexpr size_t kPanelColumns = QuantizedMatrix::kPanelColumns;
constexpr size_t kGroupDepth = QuantizedMatrix::kGroupDepth;
constexpr size_t kGroupBytes = kGroupDepth * kPanelColumns;
constexpr size_t kHalves = kPanelColumns / kLanes;
constexpr size_t kTileRows = 4;
// Fewer rows do not repay widening a panel.
constexpr size_t kLeastTiledRows = 8;

// One panel, and where its columns go.
struct Panel {
  const QuantizedProduct& product;
  size_t depth;
  const std::byte* start;
  size_t column;

  const std::byte* weights() const { return start + QuantizedMatrix::kVectorBytes; }

  TORCHLET_INLINE void store(size_t row, size_t half, Int4 sums) const {
    const size_t at = column + (half * kLanes);
    if (at >= product.columns) return;
    const Quantization quantization = product.quantizations[row];
    const Int4 offsets = wasm_v128_load(start + (half * sizeof(Int4))) * quantization.zero_point;
    const Float4 scales = wasm_v128_load(weights() + (depth * kPanelColumns) + (half * sizeof(Float4)));
    const Float4 whole = wasm_f32x4_convert_i32x4(wasm_i32x4_add(sums, offsets));
    simd::store(product.output + (row * product.output_stride) + at, whole * quantization.step * scales,
                product.columns - at);
  }
};

// Reads the panel where it lies, with an accumulator for each column.
[[gnu::noinline]] void multiply_row(const Panel& panel, size_t row) {
  std::array<Int4, kPanelColumns> parts{};
  const std::byte* values = panel.product.values + (row * panel.product.row_bytes);
  const std::byte* end = values + (panel.depth * sizeof(int16_t));
#pragma nounroll
  for (const std::byte* group = panel.weights(); values != end; values += sizeof(Int4), group += kGroupBytes) {
#pragma unroll
    for (size_t at = 0; at < kPanelColumns; ++at)
      parts[at] += wasm_i32x4_dot_i16x8(wasm_v128_load(values), wasm_i16x8_load8x8(group + (at * kGroupDepth)));
  }

#pragma unroll
  for (size_t at = 0; at < kPanelColumns; at += kLanes)
    panel.store(row, at / kLanes, simd::sum_each(parts[at], parts[at + 1], parts[at + 2], parts[at + 3]));
}

// Gives, for each two steps of depth, those two int16 weights of every column.
void widen_panel(const Panel& panel, Int4* pairs) {
  const std::byte* end = panel.weights() + (panel.depth * kPanelColumns);
  for (const std::byte* group = panel.weights(); group != end; group += kGroupBytes, pairs += kLanes * kHalves) {
#pragma unroll
    for (size_t half = 0; half < kHalves; ++half) {
      const auto column = [&](size_t lane) -> Int4 {
        return wasm_i16x8_load8x8(group + (((half * kLanes) + lane) * kGroupDepth));
      };
      const std::array<Int4, kLanes> mixed = {__builtin_shufflevector(column(0), column(1), 0, 4, 1, 5),
                                              __builtin_shufflevector(column(2), column(3), 0, 4, 1, 5),
                                              __builtin_shufflevector(column(0), column(1), 2, 6, 3, 7),
                                              __builtin_shufflevector(column(2), column(3), 2, 6, 3, 7)};
#pragma unroll
      for (size_t at = 0; at < kLanes; at += 2) {
        pairs[(at * kHalves) + half] = __builtin_shufflevector(mixed[at], mixed[at + 1], 0, 1, 4, 5);
        pairs[((at + 1) * kHalves) + half] = __builtin_shufflevector(mixed[at], mixed[at + 1], 2, 3, 6, 7);
      }
    }
  }
}

// Four rows at a time by a widened panel. A vector of sums holds four columns of one row.
[[gnu::noinline]] void multiply_tiles(const Panel panel, const Int4* widened, size_t rows) {
  const size_t row_bytes = panel.product.row_bytes;
  const Int4* end = widened + panel.depth;
  for (size_t row = 0; row < rows; row += kTileRows) {
    std::array<Int4, kTileRows * kHalves> sums{};
    const std::byte* values = panel.product.values + (row * row_bytes);
#pragma nounroll
    for (const Int4* pairs = widened; pairs != end; pairs += kHalves, values += sizeof(int32_t)) {
#pragma unroll
      for (size_t at = 0; at < sums.size(); ++at)
        sums[at] +=
            wasm_i32x4_dot_i16x8(wasm_v128_load32_splat(values + (at / kHalves * row_bytes)), pairs[at % kHalves]);
    }
#pragma unroll
    for (size_t at = 0; at < sums.size(); ++at) panel.store(row + (at / kHalves), at % kHalves, sums[at]);
  }
}

}  // namespace

void widen(int8_t* bytes, size_t count) {
  for (size_t at = count; at > 0;) {
    at -= kGroupDepth;
    wasm_v128_store(bytes + (2 * at), wasm_i16x8_load8x8(bytes + at));
  }
}

size_t widened_panel_bytes(size_t rows, size_t depth) {
  return rows < kLeastTiledRows ? 0 : quantized_row_bytes(depth) * kPanelColumns * sizeof(int16_t);
}

void multiply_widened(const QuantizedProduct& product, std::byte* scratch) {
  const QuantizedMatrix& matrix = product.matrix;
  const size_t tiled_rows = product.rows < kLeastTiledRows ? 0 : product.rows / kTileRows * kTileRows;
  for (size_t column = 0; column < product.columns; column += kPanelColumns) {
    const Panel panel{product, matrix.padded_depth(), matrix.panel(product.first_column + column), column};
    if (tiled_rows > 0) {
      widen_panel(panel, reinterpret_cast<Int4*>(scratch));
      multiply_tiles(panel, reinterpret_cast<const Int4*>(scratch), tiled_rows);
    }
    for (size_t row = tiled_rows; row < product.rows; ++row) multiply_row(panel, row);
  }
}

}  // namespace torchlet::kernels
