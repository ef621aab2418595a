// Pooling and interpolation. Each output is a weighted sum, or the maximum, of a box of inputs, so both go one axis at
// a time and need only one loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensor/pool.h"

namespace torchlet::kernels {

/// The inputs that one output reads along an axis.
struct Reach {
  int32_t first;
  int32_t count;
  /// The weight of them all, unless the axis has `weights`.
  float weight;
};

struct ResampledAxis {
  size_t input = 1;
  /// One for each output.
  Vector<Reach> reaches;
  /// The distance between the inputs of one output.
  size_t dilation = 1;
  /// Empty, or `weights_per_output` for each output, of which it uses the first `count`.
  Vector<float> weights;
  size_t weights_per_output = 0;

  /// True if each output is a copy of one input.
  bool only_picks() const;
  /// True if each output is its own input.
  bool is_identity() const;
};

enum class Blend : uint8_t { kSum, kMaximum };

/// Turns [outer, axis.input, inner] floats into [outer, outputs, inner]. A maximum keeps NaN and ignores the weights.
void resample(Blend blend, const ResampledAxis& axis, size_t outer, size_t inner, const float* input, float* output);

/// Resamples [outer, axes..., inner] floats in one pass, along axes that all only pick.
void pick(std::span<const ResampledAxis> axes, size_t outer, size_t inner, const float* input, float* output);

}  // namespace torchlet::kernels
