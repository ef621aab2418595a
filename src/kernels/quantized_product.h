#pragma once

#include "kernels/quantize.h"
#include "kernels/quantized_matrix.h"

namespace torchlet::kernels {

/// The left side of products with `QuantizedMatrix`, each row quantized by its own range. The sums are exact, so every
/// processor gives the same result.
class QuantizedRows {
 public:
  /// `stride` is between rows, in elements.
  QuantizedRows(size_t rows, size_t depth, const float* input, size_t stride);

  /// Multiplies `rows` rows from `first_row` by `columns` columns from `first_column`, which starts a panel.
  void multiply(size_t first_row, size_t rows, const QuantizedMatrix& matrix, size_t first_column, size_t columns,
                float* output, size_t output_stride) const;

 private:
  size_t row_bytes_;
  /// int8 for a processor with a dot product of bytes, and otherwise int16.
  Buffer values_;
  Buffer quantizations_;
};

}  // namespace torchlet::kernels
