#pragma once

#include <cmath>

namespace torchlet::kernels {

/// The slope of the cubic filter at a distance of one, as PyTorch has it except when antialiasing.
inline constexpr float kCubicSharpness = -0.75F;

/// Keys's cubic convolution filter.
template <class Real>
Real cubic_weight(Real distance, Real sharpness) {
  const Real x = std::abs(distance);
  if (x < 1) return ((((sharpness + 2) * x) - (sharpness + 3)) * x * x) + 1;
  return x < 2 ? sharpness * (x - 1) * (x - 2) * (x - 2) : 0;
}

}  // namespace torchlet::kernels
