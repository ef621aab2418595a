// Between rows of floats and rows of int8.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/parts.h"
#include "kernels/simd.h"

namespace torchlet::kernels {

/// A byte q stands for (q - zero_point) × step × gain. The step is NaN for a row that holds NaN or an infinity.
struct Quantization {
  int32_t zero_point;
  float step;
  /// 1, unless an input's whole step times a 32-bit sum could overflow before the weights' scale brings it down.
  float gain = 1;
};

/// The room that a quantized row needs, since it is written in whole vectors.
constexpr size_t quantized_row_bytes(size_t count) { return round_up(count, simd::kVectorBytes); }

/// Spreads an input's range, with zero, over all 256 values.
Quantization quantize_input(const float* row, size_t count, int8_t* bytes);
/// Takes the largest magnitude to 127, with zero at zero, and gives the step.
float quantize_weights(const float* row, size_t count, int8_t* bytes);

/// Reads up to three bytes past the end.
void dequantize(const int8_t* bytes, size_t count, float step, float* row);

}  // namespace torchlet::kernels
