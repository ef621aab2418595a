// Exponentials, logarithms, and the trigonometric, hyperbolic and error functions. Integers become floats.
#include "kernels/vector_math.h"
#include "ops/elementwise.h"
#include "ops/transcendental.gen.h"

namespace torchlet::ops {
namespace {

using kernels::float_loop;
using simd::Float4;

// From here on, x² ± 1 is x² to a float.
constexpr float kHuge = 0x1p20F;

// The rarer functions call these, in place of a copy each.
[[gnu::noinline]] Float4 call_exp(Float4 x) { return simd::exp(x); }
[[gnu::noinline]] Float4 call_expm1(Float4 x) { return simd::expm1(x); }
[[gnu::noinline]] Float4 call_log(Float4 x) { return simd::log(x); }
[[gnu::noinline]] Float4 call_log1p(Float4 x) { return simd::log1p(x); }
[[gnu::noinline]] Float4 call_atan2(Float4 y, Float4 x) { return simd::atan2(y, x); }
[[gnu::noinline]] Float4 call_turned_sine(Float4 x, simd::Int4 turns) { return simd::turned_sine(x, turns); }

Float4 other_leg(Float4 x) { return simd::sqrt((1.0F - x) * (1.0F + x)); }

Float4 complex_exp(Float4 z) {
  const Float4 angle = __builtin_shufflevector(z, z, 1, 1, 3, 3);
  const Float4 direction = call_turned_sine(angle, simd::Int4{1, 0, 1, 0});
  // A real number stays real, even if it overflows.
  return direction == 0.0F ? direction : call_exp(__builtin_shufflevector(z, z, 0, 0, 2, 2)) * direction;
}

}  // namespace

/// e raised to each element.
TORCHLET_OP("exp(Tensor self) -> Tensor", torch, method, method_)
Tensor exp(const Tensor& self) {
  static constexpr Formula kFormula = {.floats = float_loop<1>([](Float4 x) { return simd::exp(x); }),
                                       .complexes = kernels::pair_loop<1>([](Float4 z) { return complex_exp(z); }),
                                       .result = Formula::Result::kFloat};
  return elementwise(kFormula, {self});
}

/// 2 raised to each element.
TORCHLET_OP("exp2(Tensor self) -> Tensor", torch, method, method_, special)
Tensor exp2(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::exp2(x); });
}

/// exp(input) - 1, accurate near 0.
TORCHLET_OP("expm1(Tensor self) -> Tensor", torch, method, method_, special)
Tensor expm1(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return call_expm1(x); });
}

/// The natural logarithm.
TORCHLET_OP("log(Tensor self) -> Tensor", torch, method, method_)
Tensor log(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::log(x); });
}

/// The logarithm to base 2.
TORCHLET_OP("log2(Tensor self) -> Tensor", torch, method, method_)
Tensor log2(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::log2(x); });
}

/// The logarithm to base 10.
TORCHLET_OP("log10(Tensor self) -> Tensor", torch, method, method_)
Tensor log10(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::log10(x); });
}

/// log(1 + input), accurate near 0.
TORCHLET_OP("log1p(Tensor self) -> Tensor", torch, method, method_, special)
Tensor log1p(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return call_log1p(x); });
}

/// log(exp(input) + exp(other)), without overflow.
TORCHLET_OP("logaddexp(Tensor self, Tensor other) -> Tensor", torch, method)
Tensor logaddexp(const Tensor& self, const Tensor& other) {
  static constexpr Formula kFormula = {.floats = float_loop<2>([](Float4 a, Float4 b) {
                                         const Float4 gap = a == b ? Float4{} : simd::abs(a - b);
                                         return simd::at_least(a, b) + call_log1p(call_exp(-gap));
                                       })};
  return elementwise(kFormula, {self, other});
}

/// log(input / (1 - input)), after limiting the input to [eps, 1 - eps] if `eps` is given.
TORCHLET_OP("logit(Tensor self, float? eps=None) -> Tensor", torch, method, method_, special)
Tensor logit(const Tensor& self, std::optional<double> eps) {
  static constexpr Formula kFormula = {.floats = float_loop<1, 1>([](Float4 x, Float4 margin) {
                                         x = x < margin ? margin : simd::at_most(x, 1.0F - margin);
                                         return call_log(x / (1.0F - x));
                                       }),
                                       .result = Formula::Result::kFloat};
  return elementwise(kFormula, {self}, {eps.value_or(-1) < 0 ? -simd::kInfinity : static_cast<float>(*eps)});
}

/// The sine of angles in radians.
TORCHLET_OP("sin(Tensor self) -> Tensor", torch, method, method_)
Tensor sin(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::sin(x); });
}

/// The cosine of angles in radians.
TORCHLET_OP("cos(Tensor self) -> Tensor", torch, method, method_)
Tensor cos(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::cos(x); });
}

/// The tangent of angles in radians.
TORCHLET_OP("tan(Tensor self) -> Tensor", torch, method, method_)
Tensor tan(const Tensor& self) {
  return map_as_floats(
      self, [](Float4 x) { return call_turned_sine(x, simd::Int4{}) / call_turned_sine(x, simd::Int4{1, 1, 1, 1}); });
}

/// The inverse sine.
TORCHLET_OP("asin(Tensor self) -> Tensor", torch, method, method_)
TORCHLET_OP("arcsin(Tensor self) -> Tensor", torch, method, aten_)
Tensor asin(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return call_atan2(x, other_leg(x)); });
}

/// The inverse cosine.
TORCHLET_OP("acos(Tensor self) -> Tensor", torch, method, method_)
TORCHLET_OP("arccos(Tensor self) -> Tensor", torch, method, aten_)
Tensor acos(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return call_atan2(other_leg(x), x); });
}

/// The inverse tangent.
TORCHLET_OP("atan(Tensor self) -> Tensor", torch, method, method_)
TORCHLET_OP("arctan(Tensor self) -> Tensor", torch, method, aten_)
Tensor atan(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return call_atan2(x, simd::splat(1)); });
}

/// The angle of the point (other, input), from -π to π.
TORCHLET_OP("atan2(Tensor self, Tensor other) -> Tensor", torch, method, method_)
TORCHLET_OP("arctan2(Tensor self, Tensor other) -> Tensor", torch, method, aten_)
Tensor atan2(const Tensor& self, const Tensor& other) {
  static constexpr Formula kFormula = {.floats = float_loop<2>([](Float4 y, Float4 x) { return call_atan2(y, x); }),
                                       .result = Formula::Result::kFloat};
  return elementwise(kFormula, {self, other});
}

/// √(input² + other²), without overflow.
TORCHLET_OP("hypot(Tensor self, Tensor other) -> Tensor", torch, method, method_)
Tensor hypot(const Tensor& self, const Tensor& other) {
  static constexpr Formula kFormula = {.floats = float_loop<2>([](Float4 x, Float4 y) { return simd::hypot(x, y); })};
  return elementwise(kFormula, {self, other});
}

/// The hyperbolic sine.
TORCHLET_OP("sinh(Tensor self) -> Tensor", torch, method, method_)
Tensor sinh(const Tensor& self) {
  // As 2 sinh(x / 2) cosh(x / 2), which overflows only when the result does.
  return map_as_floats(self, [](Float4 x) {
    constexpr float kOverflows = 100;
    const Float4 excess = call_expm1(0.5F * simd::at_most(simd::abs(x), simd::splat(kOverflows)));
    const Float4 inverse = 1.0F / (excess + 1.0F);
    return simd::copysign(0.5F * (excess + (excess * inverse)) * (excess + 1.0F + inverse), x);
  });
}

/// The hyperbolic cosine.
TORCHLET_OP("cosh(Tensor self) -> Tensor", torch, method, method_)
Tensor cosh(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) {
    const Float4 root = call_exp(0.5F * simd::abs(x));
    return (0.5F * root * root) + (0.5F / (root * root));
  });
}

/// The inverse hyperbolic sine.
TORCHLET_OP("asinh(Tensor self) -> Tensor", torch, method, method_)
Tensor asinh(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) {
    const Float4 size = simd::abs(x);
    const Float4 excess = size + (x * x / (1.0F + simd::sqrt(1.0F + (x * x))));
    return simd::copysign(size > kHuge ? call_log(size) + simd::kLn2 : call_log1p(excess), x);
  });
}

/// The inverse hyperbolic cosine.
TORCHLET_OP("acosh(Tensor self) -> Tensor", torch, method, method_)
Tensor acosh(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) {
    const Float4 excess = (x - 1.0F) + (simd::sqrt(x - 1.0F) * simd::sqrt(x + 1.0F));
    return x > kHuge ? call_log(x) + simd::kLn2 : call_log1p(excess);
  });
}

/// The inverse hyperbolic tangent.
TORCHLET_OP("atanh(Tensor self) -> Tensor", torch, method, method_)
Tensor atanh(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) {
    const Float4 size = simd::abs(x);
    return simd::copysign(0.5F * call_log1p(2.0F * size / (1.0F - size)), x);
  });
}

/// The error function.
TORCHLET_OP("erf(Tensor self) -> Tensor", torch, method, method_, special)
Tensor erf(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::erf_of_scaled(x * std::numbers::sqrt2_v<float>); });
}

/// 1 - erf(input), accurate far into the tail.
TORCHLET_OP("erfc(Tensor self) -> Tensor", torch, method, method_, special)
Tensor erfc(const Tensor& self) {
  // The Chebyshev fit of Press and others.
  return map_as_floats(self, [](Float4 x) {
    const Float4 t = 2.0F / (2.0F + simd::abs(x));
    const Float4 fit = simd::polynomial<0.17087277F, -0.82215223F, 1.48851587F, -1.13520398F, 0.27886807F, -0.18628806F,
                                        0.09678418F, 0.37409196F, 1.00002368F, -1.26551223F>(t);
    const Float4 tail = t * call_exp(fit - (x * x));
    return x < 0.0F ? 2.0F - tail : tail;
  });
}

/// The inverse of the error function.
TORCHLET_OP("erfinv(Tensor self) -> Tensor", torch, method, method_, special)
Tensor erfinv(const Tensor& self) {
  // Giles's two fits, for the centre and for the tails.
  return map_as_floats(self, [](Float4 x) {
    const Float4 w = -call_log((1.0F - x) * (1.0F + x));
    const Float4 centre =
        simd::polynomial<2.81022636e-8F, 3.43273939e-7F, -3.5233877e-6F, -4.39150654e-6F, 2.1858087e-4F,
                         -1.25372503e-3F, -4.17768164e-3F, 0.246640727F, 1.50140941F>(w - 2.5F);
    const Float4 tail =
        simd::polynomial<-2.00214257e-4F, 1.00950558e-4F, 1.34934322e-3F, -3.67342844e-3F, 5.73950773e-3F,
                         -7.6224613e-3F, 9.43887047e-3F, 1.00167406F, 2.83297682F>(simd::sqrt(w) - 3.0F);
    return x * (w < 5.0F ? centre : simd::abs(tail));
  });
}

}  // namespace torchlet::ops
