// Products with packed matrices, float or int8. One with an int8 matrix allocates, and so must not be made inside
// `parallel_for`.
#pragma once

#include <span>

#include "kernels/packed_matrix.h"
#include "kernels/strided.h"

namespace torchlet::kernels {

/// output = input × matrix + bias, for `rows` rows. Strides are between rows, in elements.
void gemm(size_t rows, const float* input, size_t input_stride, const PackedMatrix& matrix, float* output,
          size_t output_stride);

struct ProductOutput {
  const PackedMatrix* matrix;
  float* output;
  size_t output_stride;
};

/// The products of one input with several matrices of one depth, as if their columns were side by side. Any
/// `activation` is applied to each tile of the results while it is in cache.
void gemm(size_t rows, const float* input, size_t input_stride, std::span<const ProductOutput> products,
          Loop activation);

}  // namespace torchlet::kernels
