#pragma once

#include "kernels/packed_matrix.h"

namespace torchlet::kernels {

/// The left side of products with `QuantizedMatrix`, each row quantized by its own range. The sums are exact, so every
/// processor gives the same result.
class QuantizedRows {
 public:
  /// `stride` is between rows, in elements.
  QuantizedRows(size_t rows, size_t depth, const float* input, size_t stride);

  /// How many rows `multiply` should be given at a time.
  static size_t tile_rows();
  /// Multiplies `rows` rows from `first_row` by a quantized matrix, without its bias. `thread` is `parallel_for`'s.
  void multiply(size_t first_row, size_t rows, const PackedMatrix& matrix, float* output, size_t output_stride,
                size_t thread) const;

 private:
  size_t row_bytes_;
  /// int8 for a processor with a dot product of bytes, and otherwise int16.
  Buffer values_;
  Buffer quantizations_;
  Buffer scratch_;
};

}  // namespace torchlet::kernels
