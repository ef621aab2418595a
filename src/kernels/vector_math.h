// Transcendental functions of four floats. Each passes NaN through.
// A file that includes this header is compiled once for each SIMD variant.
#pragma once

#include <cmath>
#include <numbers>

#include "kernels/simd.h"

namespace torchlet::simd {

/// Horner's rule, with the coefficients from the highest power down.
template <float kHighest, float... kLower>
TORCHLET_INLINE Float4 polynomial(Float4 x) {
  Float4 sum = constant<kHighest>();
  ((sum = multiply_add(sum, x, constant<kLower>())), ...);
  return sum;
}

inline constexpr float kLn2 = std::numbers::ln2_v<float>;
inline constexpr float kLog2E = std::numbers::log2e_v<float>;
inline constexpr float kPi = std::numbers::pi_v<float>;

namespace detail {

inline constexpr int kMantissaBits = 23;

// A whole float below 2²² as an integer: adding 1.5 × 2²³ leaves it in the low bits.
TORCHLET_INLINE Int4 whole_to_int(Float4 whole) {
  const Float4 shift = constant<0x1.8p23F>();
  return bits_of(whole + shift) - bits_of(shift);
}

TORCHLET_INLINE Float4 power_of_two(Int4 power) {
  return from_bits((power << kMantissaBits) + bits_of(constant<1.0F>()));
}

// value × 2ⁿ. Two factors cover powers that one float cannot.
TORCHLET_INLINE Float4 scale_by_power_of_two(Float4 value, Float4 n) {
  const Int4 power = whole_to_int(n);
  const Int4 half = power >> 1;
  return value * power_of_two(half) * power_of_two(power - half);
}

// x - n ln 2, in two steps so that no digits are lost.
TORCHLET_INLINE Float4 minus_multiple_of_ln2(Float4 x, Float4 n) {
  constexpr float kHigh = 0.693359375F;
  constexpr float kLow = -2.12194440e-4F;
  return multiply_add(n, constant<-kLow>(), multiply_add(n, constant<-kHigh>(), x));
}

// (eʳ - 1) / r and eʳ, for |r| up to ln 2 / 2. The coefficients here, in `logarithm` and in `turned_sine` are Cephes's.
TORCHLET_INLINE Float4 exp_slope(Float4 r) {
  return polynomial<1.9875691e-4F, 1.3981999e-3F, 8.3334519e-3F, 4.1665796e-2F, 1.6666665e-1F, 0.5F, 1.0F>(r);
}
TORCHLET_INLINE Float4 exp_near_zero(Float4 r) { return multiply_add(exp_slope(r), r, constant<1.0F>()); }

// 2ˣ within 2e-7 of its value, for x from -126 to 128. Past 127.5 it is infinity.
TORCHLET_INLINE Float4 quick_exp2(Float4 x) {
  // Adding 1.5 × 2²³ rounds x, and leaves it in the low bits, here with the exponent's bias.
  const Float4 shift = constant<0x1.8p23F + 127>();
  const Float4 rounded = x + shift;
  const Float4 fraction = x - (rounded - shift);
  return polynomial<1.3264727e-3F, 9.6715126e-3F, 5.5507337e-2F, 2.4022242e-1F, 6.9314698e-1F, 1.0F>(fraction) *
         from_bits(bits_of(rounded) << kMantissaBits);
}

// Splits x into 2ⁿ × m, with m from √½ to √2, and gives `combine(n, ln m)`.
template <class Combine>
TORCHLET_INLINE Float4 logarithm(Float4 x, Combine combine) {
  const Int4 is_subnormal = x < constant<std::numeric_limits<float>::min()>();
  const Int4 bits = bits_of(is_subnormal ? x * constant<0x1p23F>() : x);
  const Int4 power = (bits - bits_of(constant<std::numbers::sqrt2_v<float> / 2>())) >> kMantissaBits;
  const Float4 f = from_bits(bits - (power << kMantissaBits)) - constant<1.0F>();
  const Float4 series = polynomial<7.0376836e-2F, -1.1514610e-1F, 1.1676999e-1F, -1.2420141e-1F, 1.4249323e-1F,
                                   -1.6668058e-1F, 2.0000715e-1F, -2.4999994e-1F, 3.3333331e-1F, -0.5F>(f);
  const Float4 n = wasm_f32x4_convert_i32x4(power - (is_subnormal & kMantissaBits));
  const Float4 finite = combine(n, multiply_add(series, f * f, f));

  const Float4 otherwise = x == 0.0F ? constant<-kInfinity>() : from_bits(bits_of(x) | (x < 0.0F));
  return ((x > 0.0F) & (x < constant<kInfinity>())) ? finite : otherwise;
}

// For angles too large to reduce in floats.
[[gnu::noinline, gnu::cold]] inline Float4 turned_sine_by_lane(Float4 x, Int4 quarter_turns) {
  for (size_t lane = 0; lane < kLanes; ++lane)
    x[lane] = quarter_turns[lane] == 0 ? std::sin(x[lane]) : std::cos(x[lane]);
  return x;
}

}  // namespace detail

/// eˣ to 2 ulp, over the whole range of floats.
TORCHLET_INLINE Float4 exp(Float4 x) {
  x = clamp<-104.0F, 89.0F>(x);  // Past these bounds the result is 0 or infinity.
  const Float4 n = nearest(x * constant<kLog2E>());
  return detail::scale_by_power_of_two(detail::exp_near_zero(detail::minus_multiple_of_ln2(x, n)), n);
}

/// A quicker eˣ for x ≤ 0, which gives 0 in place of a subnormal number.
TORCHLET_INLINE Float4 exp_of_negative(Float4 x) {
  constexpr float kLeastNormal = -87.3F;
  const Float4 n = nearest(x * constant<kLog2E>());
  const Float4 value =
      detail::exp_near_zero(detail::minus_multiple_of_ln2(x, n)) * detail::power_of_two(detail::whole_to_int(n));
  return x < constant<kLeastNormal>() ? Float4{} : value;
}

/// 2ˣ for x ≤ 0, within 2e-7 of its value. It gives 0 below 2⁻⁹⁰, so that products with the result are not subnormal.
TORCHLET_INLINE Float4 exp2_of_weight(Float4 x) {
  return wasm_v128_andnot(detail::quick_exp2(x), x < constant<-90.0F>());
}

/// 2ˣ, exact for whole numbers.
TORCHLET_INLINE Float4 exp2(Float4 x) {
  x = clamp<-151.0F, 129.0F>(x);
  const Float4 n = nearest(x);
  return detail::scale_by_power_of_two(detail::exp_near_zero((x - n) * kLn2), n);
}

/// eˣ - 1, accurate near 0.
TORCHLET_INLINE Float4 expm1(Float4 x) {
  x = clamp<-104.0F, 89.0F>(x);
  const Float4 n = nearest(x * constant<kLog2E>());
  const Float4 r = detail::minus_multiple_of_ln2(x, n);
  const Float4 excess = detail::exp_slope(r) * r;
  return n == 0.0F ? excess : detail::scale_by_power_of_two(excess + 1.0F, n) - 1.0F;
}

TORCHLET_INLINE Float4 log(Float4 x) {
  return detail::logarithm(x, [](Float4 n, Float4 rest) { return multiply_add(n, constant<kLn2>(), rest); });
}

/// Exact for powers of two.
TORCHLET_INLINE Float4 log2(Float4 x) {
  return detail::logarithm(x, [](Float4 n, Float4 rest) { return multiply_add(rest, constant<kLog2E>(), n); });
}

/// Exact for powers of ten.
TORCHLET_INLINE Float4 log10(Float4 x) {
  return detail::logarithm(x, [](Float4 n, Float4 rest) {
    constexpr float kLog10Of2High = 0.30078125F;
    constexpr float kLog10Of2Low = 2.4874566e-4F;
    return (n * kLog10Of2High) + ((n * kLog10Of2Low) + (rest * std::numbers::log10e_v<float>));
  });
}

/// ln(1 + x), accurate near 0.
TORCHLET_INLINE Float4 log1p(Float4 x) {
  // The logarithm's slope is 1 / sum, which corrects for what rounding the sum dropped.
  const Float4 sum = 1.0F + x;
  const Float4 dropped = x - (sum - 1.0F);
  return log(sum) + (abs(dropped) > 0.0F ? dropped / sum : Float4{});
}

/// The sine in the lanes where `quarter_turns` is 0, and the cosine where it is 1.
TORCHLET_INLINE Float4 turned_sine(Float4 x, Int4 quarter_turns) {
  constexpr float kLargestReducible = 8192;
  if (any_lane(abs(x) > constant<kLargestReducible>())) [[unlikely]]
    return detail::turned_sine_by_lane(x, quarter_turns);

  // x = n π / 2 + r, with π / 2 in three parts whose products with n are exact.
  const Float4 n = nearest(x * constant<2 / kPi>());
  Float4 r = multiply_add(n, constant<-1.5703125F>(), x);
  r = multiply_add(n, constant<-4.837512969970703125e-4F>(), r);
  r = multiply_add(n, constant<-7.54978995489188216e-8F>(), r);

  const Float4 square = r * r;
  const Float4 sine = r * polynomial<-1.9515296e-4F, 8.3321609e-3F, -1.6666655e-1F, 1.0F>(square);
  const Float4 cosine = polynomial<2.4433157e-5F, -1.3887316e-3F, 4.1666646e-2F, -0.5F, 1.0F>(square);
  const Int4 quadrant = detail::whole_to_int(n) + quarter_turns;
  return from_bits(bits_of((quadrant & 1) == 0 ? sine : cosine) ^ ((quadrant & 2) << 30));
}
TORCHLET_INLINE Float4 sin(Float4 x) { return turned_sine(x, Int4{}); }
TORCHLET_INLINE Float4 cos(Float4 x) { return turned_sine(x, Int4{1, 1, 1, 1}); }

/// The angle of the point (x, y), with C's results for zeros and infinities. The coefficients are SLEEF's.
TORCHLET_INLINE Float4 atan2(Float4 y, Float4 x) {
  const Float4 rise = abs(y);
  const Float4 run = abs(x);
  const Int4 is_steep = rise > run;
  const Float4 diagonal = run == 0.0F ? Float4{} : constant<1.0F>();
  const Float4 slope = rise == run ? diagonal : (is_steep ? run : rise) / (is_steep ? rise : run);

  Float4 angle = slope * polynomial<2.8236390e-3F, -1.5956903e-2F, 4.2504989e-2F, -7.4890092e-2F, 1.0634793e-1F,
                                    -1.4202736e-1F, 1.9992696e-1F, -3.3333102e-1F, 1.0F>(slope * slope);
  angle = is_steep ? (kPi / 2) - angle : angle;
  return copysign(bits_of(x) < 0 ? kPi - angle : angle, y);
}

/// √(x² + y²), scaled by a power of two where the squares would overflow or vanish.
TORCHLET_INLINE Float4 hypot(Float4 x, Float4 y) {
  const Float4 larger = at_least(abs(x), abs(y));
  const Float4 unless_large = larger < 0x1p-60F ? constant<0x1p90F>() : constant<1.0F>();
  const Float4 scale = larger > 0x1p60F ? constant<0x1p-70F>() : unless_large;
  const Float4 length = sqrt(((x * scale) * (x * scale)) + ((y * scale) * (y * scale))) / scale;
  return ((abs(x) == kInfinity) | (abs(y) == kInfinity)) ? constant<kInfinity>() : length;
}

/// A 9/8 rational approximation, within 3e-7. The coefficients are those that XNNPACK fitted.
TORCHLET_INLINE Float4 tanh(Float4 x) {
  constexpr float kSaturation = 9.25F;
  x = clamp<-kSaturation, kSaturation>(x);
  const Float4 square = x * x;
  const Float4 odd = polynomial<1.4248920266e-8F, 2.1235626264e-5F, 3.5330520477e-3F, 1.3412411511e-1F, 1.0F>(square);
  const Float4 even = polynomial<8.1365948290e-7F, 3.3472978976e-4F, 2.6018999517e-2F, 4.6745735407e-1F, 1.0F>(square);
  return clamp<-1.0F, 1.0F>(x * odd / even);
}

/// factor × sigmoid(x), within 5e-6 of its value even far into the negative tail.
TORCHLET_INLINE Float4 times_sigmoid(Float4 factor, Float4 x) {
  return factor / (constant<1.0F>() + detail::quick_exp2(clamp<-100.0F, 128.0F>(x * constant<-kLog2E>())));
}

/// erf(x / √2), an 11/10 rational approximation within 5e-7. The coefficients are those that XNNPACK fitted.
TORCHLET_INLINE Float4 erf_of_scaled(Float4 x) {
  constexpr float kSaturation = 5.8F;
  x = clamp<-kSaturation, kSaturation>(x);
  const Float4 square = x * x;
  const Float4 odd = polynomial<4.5835321316e-8F, 1.2609783880e-5F, 3.2973114867e-4F, 9.3065137044e-3F,
                                6.6972173750e-2F, 7.9788452387e-1F>(square);
  const Float4 even =
      polynomial<1.1988805682e-6F, 7.2267655923e-5F, 1.8622842617e-3F, 2.8431978077e-2F, 2.5060352683e-1F, 1.0F>(
          square);
  return clamp<-1.0F, 1.0F>(x * odd / even);
}

}  // namespace torchlet::simd
