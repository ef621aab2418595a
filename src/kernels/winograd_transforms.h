// The three transforms of F(4, 3) along one axis, at the points 0, ±2/3, ±3/2 and infinity.
//
// Of all points ±a and ±1/a, these round the least: an error in a product reaches a result 2.7 times as large at most.
// With reciprocal points each transform is also its own mirror image, which halves its constants.
#pragma once

#include <array>

#include "kernels/simd.h"

namespace torchlet::kernels::winograd {

using simd::constant;
using simd::Float4;
using simd::multiply_add;

inline constexpr size_t kTaps = 3;
inline constexpr size_t kResults = 4;
inline constexpr size_t kPoints = kTaps + kResults - 1;
inline constexpr size_t kTilePoints = kPoints * kPoints;

using Points = std::array<Float4, kPoints>;

inline constexpr double kPoint = 2.0 / 3;
inline constexpr double kSquare = kPoint * kPoint;

struct FilterTransform {
  Float4 point = constant<float{kPoint}>();
  Float4 square = constant<float{kSquare}>();

  TORCHLET_INLINE Points operator()(Float4 first, Float4 middle, Float4 last) const {
    const Float4 inner = multiply_add(last, square, first);
    const Float4 outer = multiply_add(first, square, last);
    const Float4 odd = middle * point;
    return {first, inner + odd, inner - odd, outer + odd, outer - odd, last};
  }
};

struct InputTransform {
  Float4 point = constant<float{kPoint}>();
  Float4 less_square = constant<float{-kSquare}>();
  Float4 less_both_squares = constant<float{-kSquare - (1 / kSquare)}>();

  TORCHLET_INLINE Points operator()(const Points& x) const {
    const Float4 inner = multiply_add(x[4], less_square, x[2]);
    const Float4 inner_odd = multiply_add(x[3], less_square, x[1]) * point;
    const Float4 outer = multiply_add(x[1], less_square, x[3]);
    const Float4 outer_odd = multiply_add(x[2], less_square, x[4]) * point;
    return {multiply_add(x[2], less_both_squares, x[0] + x[4]),
            inner + inner_odd,
            inner - inner_odd,
            outer + outer_odd,
            outer - outer_odd,
            multiply_add(x[3], less_both_squares, x[5] + x[1])};
  }
};

struct OutputTransform {
  // The interpolation's divisor is all here, where it costs the fewest multiplications.
  static constexpr double kScale = 1 / (2 * kSquare * (1 - (kSquare * kSquare)));
  std::array<Float4, kResults> powers = {constant<float{kScale}>(), constant<float{kScale * kPoint}>(),
                                         constant<float{kScale * kSquare}>(),
                                         constant<float{kScale * kSquare * kPoint}>()};

  TORCHLET_INLINE std::array<Float4, kResults> operator()(const Points& products) const {
    const Float4 inner = products[1] + products[2];
    const Float4 inner_odd = products[1] - products[2];
    const Float4 outer = products[3] + products[4];
    const Float4 outer_odd = products[3] - products[4];
    return {multiply_add(inner, powers[0], multiply_add(outer_odd, powers[3], products[0])),
            multiply_add(inner_odd, powers[1], outer * powers[2]),
            multiply_add(outer_odd, powers[1], inner * powers[2]),
            multiply_add(outer, powers[0], multiply_add(inner_odd, powers[3], products[5]))};
  }
};

}  // namespace torchlet::kernels::winograd
