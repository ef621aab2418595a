#pragma once

#include <cstddef>

namespace torchlet::kernels {

/// A matrix where it lies. Strides are in elements.
struct MatrixView {
  const float* data;
  size_t row_stride;
  size_t column_stride;
};

/// The most rows for which reading the right side once costs less than packing it.
inline constexpr size_t kMostUnpackedRows = 3;

/// output = input × right, for a few `rows` and a right side of [depth × columns] with dense rows, or else dense
/// columns and a depth above 1. The other two strides are between rows.
void multiply_unpacked(size_t rows, size_t depth, size_t columns, const float* input, size_t input_stride,
                       const MatrixView& right, float* output, size_t output_stride);

}  // namespace torchlet::kernels
