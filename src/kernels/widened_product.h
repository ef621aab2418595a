// int8 products for a processor with no usable dot product of bytes, in 16 bits. XNNPACK's kernel for that widens and
// shuffles both sides at every step; these widen each side once.
#pragma once

#include "kernels/quantize.h"
#include "kernels/quantized_matrix.h"

namespace torchlet::kernels {

/// Some quantized rows times some columns of a `QuantizedMatrix`, from one that starts a panel.
struct QuantizedProduct {
  size_t rows;
  const std::byte* values;
  size_t row_bytes;
  const Quantization* quantizations;
  const QuantizedMatrix& matrix;
  size_t first_column;
  size_t columns;
  float* output;
  size_t output_stride;
};

/// Turns `count` int8 values, a multiple of 8, into int16 in place.
void widen(int8_t* bytes, size_t count);

/// The scratch memory that `multiply_widened` needs.
size_t widened_panel_bytes(size_t rows, size_t depth);
/// The rows are int16, and their gain is left out. The results are those of XNNPACK's kernels, bit for bit.
void multiply_widened(const QuantizedProduct& product, std::byte* scratch);

}  // namespace torchlet::kernels
