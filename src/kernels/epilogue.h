// What a convolution does to each result before it stores it.
#pragma once

#include "kernels/simd.h"

namespace torchlet::kernels {

/// clamp(x, low, high), which is ReLU and its like; or, with a `slope`, x × clamp(slope × x + shift, low, high), which
/// is hardswish or a leaky ReLU. The default changes nothing.
struct Activation {
  float low = -simd::kInfinity;
  float high = simd::kInfinity;
  float slope = 0;
  float shift = 0;

  bool is_gate() const { return slope != 0; }

  TORCHLET_INLINE simd::Float4 clamp(simd::Float4 x) const {
    return simd::at_most(simd::at_least(x, simd::load_splat(&low)), simd::load_splat(&high));
  }
  TORCHLET_INLINE simd::Float4 gate(simd::Float4 x) const {
    return x * clamp(simd::multiply_add(x, simd::load_splat(&slope), simd::load_splat(&shift)));
  }
  TORCHLET_INLINE simd::Float4 operator()(simd::Float4 x) const { return is_gate() ? gate(x) : clamp(x); }
};

/// activation(result + residual).
struct Epilogue {
  /// Null, or laid out as the output is.
  const float* residual = nullptr;
  Activation activation;

  /// Does it to `count` results from `output[first]` on, for a kernel that has stored them without.
  void apply(float* output, size_t first, size_t count) const;
};

}  // namespace torchlet::kernels
