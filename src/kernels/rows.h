// Moments and normalising along one contiguous row of floats.
#pragma once

#include <cstddef>

namespace torchlet::kernels {

struct Moments {
  double mean;
  /// Biased: divided by the count.
  double variance;
};

/// Takes two passes, which keeps the variance of values far from zero.
Moments row_moments(const float* row, size_t count);

/// (row - mean) / √(variance + epsilon) × weight + bias. Either of `weight` and `bias` may be null.
void normalize_row(const float* row, size_t count, double epsilon, const float* weight, const float* bias,
                   float* output);

}  // namespace torchlet::kernels
