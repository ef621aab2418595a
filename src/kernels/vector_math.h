// Transcendental functions of four floats. Each passes NaN through.
// A file that includes this header is compiled once for each SIMD variant.
#pragma once

#include "kernels/simd.h"

namespace torchlet::simd {

/// Horner's rule, with the coefficients from the highest power down.
template <float kHighest, float... kLower>
TORCHLET_INLINE Float4 polynomial(Float4 x) {
  Float4 sum = constant<kHighest>();
  ((sum = multiply_add(sum, x, constant<kLower>())), ...);
  return sum;
}

/// eˣ to 2 ulp, over the whole range of floats.
TORCHLET_INLINE Float4 exp(Float4 x) {
  constexpr float kLog2E = 1.442695041F;
  constexpr float kLn2High = 0.693359375F;
  constexpr float kLn2Low = -2.12194440e-4F;
  constexpr int kMantissaBits = 23;
  constexpr int kExponentBias = 127;

  // x = n ln 2 + r. Past these bounds the result is 0 or infinity.
  x = clamp<-104.0F, 89.0F>(x);
  const Float4 n = wasm_f32x4_nearest(x * constant<kLog2E>());
  const Float4 r = multiply_add(n, constant<-kLn2Low>(), multiply_add(n, constant<-kLn2High>(), x));
  const Float4 series =
      polynomial<1.9875691e-4F, 1.3981999e-3F, 8.3334519e-3F, 4.1665796e-2F, 1.6666665e-1F, 0.5F, 1.0F, 1.0F>(r);

  // Adding 1.5 × 2²³ leaves n in the low bits. Two factors cover powers that one float cannot.
  constexpr float kShift = 0x1.8p23F;
  const Int4 power = reinterpret_cast<Int4>(n + kShift) - reinterpret_cast<Int4>(splat(kShift));
  const Int4 half = power >> 1;
  return series * reinterpret_cast<Float4>((half + kExponentBias) << kMantissaBits) *
         reinterpret_cast<Float4>((power - half + kExponentBias) << kMantissaBits);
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

/// Accurate relative to its value, far into the negative tail.
TORCHLET_INLINE Float4 sigmoid(Float4 x) { return 1.0F / (1.0F + exp(-x)); }

/// erf(x / √2), an 11/10 rational approximation within 5e-7. The coefficients are those that XNNPACK fitted.
TORCHLET_INLINE Float4 erf_of_scaled(Float4 x) {
  constexpr float kSaturation = 5.8F;
  x = clamp<-kSaturation, kSaturation>(x);
  const Float4 square = x * x;
  const Float4 odd = polynomial<4.5835321316e-8F, 1.2609783880e-5F, 3.2973114867e-4F, 9.3065137044e-3F,
                                6.6972173750e-2F, 7.9788452387e-1F>(square);
  const Float4 even = polynomial<1.1988805682e-6F, 7.2267655923e-5F, 1.8622842617e-3F, 2.8431978077e-2F,
                                 2.5060352683e-1F, 1.0F>(square);
  return clamp<-1.0F, 1.0F>(x * odd / even);
}

}  // namespace torchlet::simd
