// The pooling that cannot go one axis at a time. All arrays are [batch, positions, channels].
#pragma once

#include <span>

#include "kernels/resample.h"

namespace torchlet::kernels {

struct Pooling {
  std::span<const ResampledAxis> axes;
  size_t batch;
  size_t channels;
};

/// Finds each window's maximum and its position: the first of equal values, or the last NaN.
void pool_with_indices(const Pooling& pooling, const float* input, float* maxima, int64_t* indices);

/// Finds each window's maximum and its position. An empty window gives `lowest`.
void pool_integer_maxima(const Pooling& pooling, const int64_t* input, int64_t lowest, int64_t* maxima,
                         int64_t* indices);

/// Divides each window's sum by the product of its reaches' weights, rounding towards zero.
void pool_integer_means(const Pooling& pooling, const int64_t* input, int64_t* means);

}  // namespace torchlet::kernels
