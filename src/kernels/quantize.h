// Between rows of floats and rows of int8.
#pragma once

#include <cstddef>
#include <cstdint>

namespace torchlet::kernels {

/// A byte q stands for (q - zero_point) × step. The step is NaN for a row that holds NaN or an infinity.
struct Quantization {
  int32_t zero_point;
  float step;
};

/// The room that a quantized row needs, since it is written in whole vectors.
constexpr size_t quantized_row_bytes(size_t count) { return (count + 15) / 16 * 16; }

/// Spreads an input's range, with zero, over all 256 values.
Quantization quantize_input(const float* row, size_t count, int8_t* bytes);
/// Takes the largest magnitude to 127, with zero at zero, and gives the step.
float quantize_weights(const float* row, size_t count, int8_t* bytes);

/// Reads up to three bytes past the end.
void dequantize(const int8_t* bytes, size_t count, float step, float* row);

}  // namespace torchlet::kernels
