#include "kernels/gemv.h"

#include <array>
#include <span>

#include "kernels/parts.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
constexpr size_t kVectorsPerPanel = kPanelColumns / kLanes;

bool has_registers = true;

struct Product {
  const float* input;
  size_t input_stride;
  const PackedMatrix& matrix;
  DepthRange range;
  float* output;
  size_t output_stride;
};

// Walks `kPanels` panels, `spacing` apart, side by side, with an accumulator for each row and each half of a panel.
template <size_t kRows, size_t kPanels>
void multiply_panels(const Product& product, size_t column, size_t spacing) {
  constexpr size_t kVectors = kPanels * kVectorsPerPanel;
  const size_t panel_floats = product.matrix.panel_floats() * spacing;
  const auto vector_at = [panel_floats](const float* step, size_t vector) {
    return simd::load(step + (vector / kVectorsPerPanel * panel_floats) + (vector % kVectorsPerPanel * kLanes));
  };

  const float* weights = product.matrix.panel(column);
  std::array<std::array<Float4, kVectors>, kRows> sums;
#pragma unroll
  for (size_t vector = 0; vector < kVectors; ++vector) {
#pragma unroll
    for (size_t row = 0; row < kRows; ++row) sums[row][vector] = vector_at(weights, vector);
  }

  weights += (product.range.begin + 1) * kPanelColumns;
  const size_t input_stride = product.input_stride;
  const float* end = product.input + product.range.end;
#pragma nounroll
  for (const float* input = product.input + product.range.begin; input != end; ++input, weights += kPanelColumns) {
#pragma unroll
    for (size_t row = 0; row < kRows; ++row) {
      const Float4 factor = simd::load_splat(input + (row * input_stride));
#pragma unroll
      for (size_t vector = 0; vector < kVectors; ++vector) {
        sums[row][vector] = simd::multiply_add(factor, vector_at(weights, vector), sums[row][vector]);
      }
    }
  }

  const size_t columns = product.matrix.columns() - column;
#pragma unroll
  for (size_t row = 0; row < kRows; ++row) {
    float* output = product.output + (row * product.output_stride) + column;
#pragma unroll
    for (size_t vector = 0; vector < kVectors; ++vector) {
      const size_t at = (vector / kVectorsPerPanel * spacing * kPanelColumns) + (vector % kVectorsPerPanel * kLanes);
      if (vector < kVectors - kVectorsPerPanel) {
        simd::store(output + at, sums[row][vector]);
      } else if (at < columns) {
        simd::store(output + at, sums[row][vector], columns - at);
      }
    }
  }
}

using Pass = void (*)(const Product&, size_t column, size_t spacing);

// Deals the panels out among the fewest passes, since a narrow one would wait on its few accumulators. Each panel of a
// pass then follows one of the last pass's in memory, so the processor keeps fetching ahead. `widths[n]` takes n + 1.
void multiply(const Product& product, std::span<const Pass> widths) {
  // Of a larger matrix, too little is still in cache to be worth breaking those streams for.
  constexpr size_t kMostTurnedWeights = size_t{1} << 19;
  const PackedMatrix& matrix = product.matrix;
  const bool is_backwards = matrix.turn_around() && matrix.depth() * matrix.columns() <= kMostTurnedWeights;
  const size_t panels = divide_up(matrix.columns(), kPanelColumns);
  if (panels == 0) return;
  const size_t passes = divide_up(panels, widths.size());
  const size_t narrow = panels / passes;
  for (size_t done = 0; done < passes; ++done) {
    const size_t first = is_backwards ? passes - 1 - done : done;
    widths[first + (narrow * passes) < panels ? narrow : narrow - 1](product, first * kPanelColumns, passes);
  }
}

}  // namespace

void gemv(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, DepthRange range,
          float* output, size_t output_stride) {
  // As many accumulators as x86's sixteen registers allow.
  static constexpr std::array<Pass, 2> kTwoRows = {multiply_panels<2, 1>, multiply_panels<2, 2>};
  static constexpr std::array<Pass, 6> kOneRow = {multiply_panels<1, 1>, multiply_panels<1, 2>, multiply_panels<1, 3>,
                                                  multiply_panels<1, 4>, multiply_panels<1, 5>, multiply_panels<1, 6>};
  if (rows >= 2) multiply({input, input_stride, matrix, range, output, output_stride}, kTwoRows);
  if (rows == 2) return;
  const size_t last = rows - 1;
  multiply({input + (last * input_stride), 0, matrix, range, output + (last * output_stride), 0},
           std::span(kOneRow).first(has_registers ? kOneRow.size() : kOneRow.size() / 2));
}

void spare_registers() { has_registers = false; }

}  // namespace torchlet::kernels
