#pragma once

#include "kernels/packed_matrix.h"

namespace torchlet::kernels {

/// output = input × matrix + bias, for `rows` rows. Strides are between rows, in elements.
void gemm(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, float* output,
          size_t output_stride);

}  // namespace torchlet::kernels
