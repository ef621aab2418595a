#pragma once

namespace torchlet::kernels {

/// The slope of the cubic filter at a distance of one, as PyTorch has it except when antialiasing.
inline constexpr float kCubicSharpness = -0.75F;

/// Keys's cubic convolution filter, at a distance from 0 to 1.
template <class Real>
Real cubic_weight_near(Real distance, float sharpness) {
  return ((((sharpness + 2) * distance) - (sharpness + 3)) * distance * distance) + 1;
}

/// The same from 1 to 2, beyond which it is zero.
template <class Real>
Real cubic_weight_far(Real distance, float sharpness) {
  return sharpness * (distance - 1) * (distance - 2) * (distance - 2);
}

}  // namespace torchlet::kernels
