#include "kernels/gemm.h"

#include <algorithm>
#include <array>
#include <optional>

#include "kernels/gemv.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"
#include "kernels/quantized_product.h"
#include "kernels/simd.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using xnnpack::kTileRows;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
// More rows than this are split into even bands, which stay in cache and give threads a share of a narrow matrix.
constexpr size_t kMostBandRows = 256;

// Small enough for one core's second-level cache.
bool is_cached(const PackedMatrix& matrix) {
  constexpr size_t kMostCachedWeights = size_t{1} << 18;
  return matrix.depth() * matrix.columns() <= kMostCachedWeights;
}

// A tile whose weights come from memory. The processor fetches them ahead only if it has few streams to follow, so
// rows that are too long to stay in the first-level cache are interleaved into one, as [depth, row]. A vector
// holds half a panel's columns.
class LeadingTile {
 public:
  static constexpr size_t kLeastDepth = 512;
  static constexpr size_t kMostDepth = 4096;

  LeadingTile(size_t depth, const float* input, size_t input_stride) {
    xnnpack::kTranspose(reinterpret_cast<const uint32_t*>(input), reinterpret_cast<uint32_t*>(steps_.data()),
                        input_stride * sizeof(float), kTileRows * sizeof(float), depth, kTileRows);
  }

  // `matrix` has whole panels. The sums are in the order of XNNPACK's.
  [[gnu::noinline]] void multiply(const PackedMatrix& matrix, float* output, size_t output_stride) const {
    using simd::kLanes;
    const float* weights = matrix.panel(0);
    const float* end = steps_.data() + (matrix.depth() * kTileRows);
    for (size_t column = 0; column < matrix.columns(); column += kPanelColumns) {
      std::array<simd::Float4, 2 * kTileRows> sums;
#pragma unroll
      for (size_t at = 0; at < sums.size(); ++at) sums[at] = simd::load(weights + (at % 2 * kLanes));
      weights += kPanelColumns;
#pragma nounroll
      for (const float* step = steps_.data(); step != end; step += kTileRows, weights += kPanelColumns) {
#pragma unroll
        for (size_t at = 0; at < sums.size(); ++at)
          sums[at] =
              simd::multiply_add(simd::load_splat(step + (at / 2)), simd::load(weights + (at % 2 * kLanes)), sums[at]);
      }
#pragma unroll
      for (size_t at = 0; at < sums.size(); ++at)
        simd::store(output + (at / 2 * output_stride) + column + (at % 2 * kLanes), sums[at]);
    }
  }

 private:
  std::array<float, kMostDepth * kTileRows> steps_;
};

// Up to `kTileRows` rows of floats.
void multiply_tile(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, float* output,
                   size_t output_stride) {
  // XNNPACK's kernel needs a depth; without one, `gemv` writes the bias.
  if (rows == kTileRows && matrix.depth() > 0) {
    xnnpack::kGemm(kTileRows, matrix.columns(), matrix.depth() * sizeof(float), input, input_stride * sizeof(float),
                   matrix.panel(0), output, output_stride * sizeof(float), kPanelColumns * sizeof(float),
                   &xnnpack::kNoParameters);
    return;
  }
  for (size_t row = 0; row < rows; row += kGemvRows) {
    gemv(std::min(kGemvRows, rows - row), input + (row * input_stride), input_stride, matrix, {0, matrix.depth()},
         output + (row * output_stride), output_stride);
  }
}

// The work is a list of items: for each band of rows, each matrix's panels.
struct Work {
  size_t rows;
  size_t band_rows;
  const float* input;
  size_t input_stride;
  const QuantizedRows* quantized;
  std::span<const ProductOutput> products;
  Loop activation;

  void operator()(size_t begin, size_t end, size_t thread) const {
    size_t item = 0;
    for (size_t row = 0; item < end; row += band_rows) {
      for (const ProductOutput& product : products) {
        const size_t first = item;
        item += divide_up(product.matrix->columns(), kPanelColumns);
        if (item <= begin || first >= end) continue;
        multiply_band(product, row, std::min(row + band_rows, rows), (std::max(begin, first) - first) * kPanelColumns,
                      std::min((end - first) * kPanelColumns, product.matrix->columns()), thread);
      }
    }
  }

  [[gnu::noinline]] void multiply_band(const ProductOutput& product, size_t first_row, size_t end_row,
                                       size_t first_column, size_t end_column, size_t thread) const {
    const PackedMatrix& matrix = *product.matrix;
    const size_t depth = matrix.depth();
    const bool is_float = matrix.quantized() == nullptr;
    std::optional<LeadingTile> leading;
    if (is_float && end_row - first_row >= kTileRows && !is_cached(matrix) && depth >= LeadingTile::kLeastDepth &&
        depth <= LeadingTile::kMostDepth) {
      leading.emplace(depth, input + (first_row * input_stride), input_stride);
    }

    const size_t block = rows >= kTileRows ? matrix.block_columns() : end_column;
    const size_t tile_rows = is_float ? kTileRows : QuantizedRows::tile_rows();
    const size_t stride = product.output_stride;
    for (size_t column = first_column; column < end_column; column += block) {
      const PackedMatrix part = matrix.part(column, std::min(block, end_column - column));
      for (size_t row = first_row; row < end_row; row += tile_rows) {
        const size_t count = std::min(tile_rows, end_row - row);
        float* output = product.output + (row * stride) + column;
        if (!is_float) {
          quantized->multiply(row, count, part, output, stride, thread);
        } else if (leading && row == first_row && part.columns() % kPanelColumns == 0) {
          leading->multiply(part, output, stride);
        } else {
          multiply_tile(count, input + (row * input_stride), input_stride, part, output, stride);
        }
        finish(count, part, output, stride);
      }
    }
  }

  void finish(size_t count, const PackedMatrix& matrix, float* output, size_t output_stride) const {
    const size_t columns = matrix.columns();
    const float* bias = matrix.separate_bias();
    for (size_t row = 0; row < count; ++row, output += output_stride) {
      for (size_t at = 0; bias != nullptr && at < columns; at += simd::kLanes)
        simd::store(output + at, simd::load(output + at) + simd::load(bias + at), columns - at);
      const void* sums = output;
      if (activation != nullptr) activation(columns, &sums, output, nullptr);
    }
  }
};

}  // namespace

void gemm(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, float* output,
          size_t output_stride) {
  // A stream's step is too short to plan or to share.
  if (rows > 0 && rows <= kGemvRows && matrix.quantized() == nullptr && is_cached(matrix)) {
    gemv(rows, input, input_stride, matrix, {0, matrix.depth()}, output, output_stride);
    return;
  }
  const ProductOutput product{&matrix, output, output_stride};
  gemm(rows, input, input_stride, std::span(&product, 1), nullptr);
}

void gemm(size_t rows, const float* input, size_t input_stride, std::span<const ProductOutput> products,
          Loop activation) {
  if (rows == 0) return;
  const size_t depth = products[0].matrix->depth();
  std::optional<QuantizedRows> quantized;
  size_t panels = 0;
  for (const ProductOutput& product : products) {
    panels += divide_up(product.matrix->columns(), kPanelColumns);
    if (product.matrix->quantized() != nullptr && !quantized) quantized.emplace(rows, depth, input, input_stride);
  }

  const size_t band_rows = round_up(divide_up(rows, divide_up(rows, kMostBandRows)), kTileRows);
  // A single row waits on memory, and is worth about as much as a tile.
  const uint64_t panel_cost = uint64_t{band_rows} * depth * kPanelColumns / (quantized ? sizeof(float) : 1);
  parallel_for(divide_up(rows, band_rows) * panels, panel_cost,
               Work{rows, band_rows, input, input_stride, quantized ? &*quantized : nullptr, products, activation});
  for (const ProductOutput& product : products) product.matrix->turn_around();
}

}  // namespace torchlet::kernels
