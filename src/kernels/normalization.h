// Moments and normalising, along rows or by channel.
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

/// The moments of each column of a row-major matrix.
void column_moments(const float* matrix, size_t rows, size_t columns, Moments* moments);

/// (row - mean) / √(variance + epsilon) × weight + bias, for each row.
struct RowNormalization {
  size_t length;
  double epsilon;
  /// Either may be null.
  const float* weight;
  const float* bias;
  /// If false, the mean is taken to be zero.
  bool is_centred;
  /// Null, or rows to add to the input first.
  const float* residual = nullptr;
};

void normalize_rows(const RowNormalization& normalization, size_t rows, const float* input, float* output);

/// (x - centre) × scale + shift, with one of each for each channel. `shift` may be null.
struct ChannelTransform {
  size_t channels;
  const float* centre;
  const float* scale;
  const float* shift;
};

/// Transforms [outer, channels, inner] elements. Channels-last data has an `inner` of 1.
void transform_channels(const ChannelTransform& transform, size_t outer, size_t inner, const float* input,
                        float* output);

/// weight / √(variance + epsilon). `weight` may be null.
void find_scales(size_t channels, const float* variance, const float* weight, float epsilon, float* scales);

}  // namespace torchlet::kernels
