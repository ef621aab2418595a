#include "kernels/gemv.h"

#include <algorithm>
#include <array>

#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
constexpr size_t kVectorsPerPanel = kPanelColumns / kLanes;

struct Product {
  const float* input;
  size_t input_stride;
  const PackedMatrix& matrix;
  DepthRange range;
  float* output;
  size_t output_stride;
};

// Walks `kPanels` panels side by side, with an accumulator for each row and each half of a panel.
template <size_t kRows, size_t kPanels>
[[gnu::noinline]] void multiply_panels(const Product& product, size_t column) {
  constexpr size_t kVectors = kPanels * kVectorsPerPanel;
  const size_t panel_floats = product.matrix.panel_floats();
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
      if (vector < kVectors - kVectorsPerPanel) {
        simd::store(output + (vector * kLanes), sums[row][vector]);
      } else if (vector * kLanes < columns) {
        simd::store(output + (vector * kLanes), sums[row][vector], columns - (vector * kLanes));
      }
    }
  }
}

// Takes `kPanels` at a time, then what is left in one narrower pass.
template <size_t kRows, size_t kPanels>
void multiply(const Product& product, size_t column) {
  for (; column + ((kPanels - 1) * kPanelColumns) < product.matrix.columns(); column += kPanels * kPanelColumns) {
    multiply_panels<kRows, kPanels>(product, column);
  }
  if constexpr (kPanels > 1) multiply<kRows, kPanels - 1>(product, column);
}

}  // namespace

void gemv(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, DepthRange range,
          float* output, size_t output_stride) {
  const Product product{input, input_stride, matrix, range, output, output_stride};
  if (rows == 1) {
    multiply<1, 4>(product, 0);
  } else if (rows == 2) {
    multiply<2, 2>(product, 0);
  } else {
    multiply<3, 1>(product, 0);
  }
}

}  // namespace torchlet::kernels
