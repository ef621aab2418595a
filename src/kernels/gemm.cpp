#include "kernels/gemm.h"

#include <algorithm>

#include "kernels/gemv.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {

void gemm(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, float* output,
          size_t output_stride) {
  using xnnpack::kTileRows;
  // XNNPACK's kernel needs a depth; without one, `gemv` writes the bias.
  const size_t tiled_rows = matrix.depth() == 0 ? 0 : rows / kTileRows * kTileRows;

  const size_t block = tiled_rows > kTileRows ? matrix.block_columns() : matrix.columns();
  for (size_t column = 0; tiled_rows > 0 && column < matrix.columns(); column += block) {
    for (size_t row = 0; row < tiled_rows; row += kTileRows) {
      xnnpack::kGemm(kTileRows, std::min(block, matrix.columns() - column), matrix.depth() * sizeof(float),
                     input + (row * input_stride), input_stride * sizeof(float), matrix.panel(column),
                     output + (row * output_stride) + column, output_stride * sizeof(float),
                     PackedMatrix::kPanelColumns * sizeof(float), &xnnpack::kNoParameters);
    }
  }

  for (size_t row = tiled_rows; row < rows; row += kGemvRows) {
    gemv(std::min(kGemvRows, rows - row), input + (row * input_stride), input_stride, matrix, {0, matrix.depth()},
         output + (row * output_stride), output_stride);
  }
}

}  // namespace torchlet::kernels
