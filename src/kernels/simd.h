// Four floats at a time. The compiler's vector types give the arithmetic operators; this adds the rest.
// Everything is inlined, so files built with and without relaxed SIMD can be linked together.
#pragma once

#include <wasm_simd128.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#define TORCHLET_INLINE [[gnu::always_inline]] inline

namespace torchlet::simd {

inline constexpr size_t kLanes = 4;
inline constexpr size_t kVectorBytes = 16;
inline constexpr size_t kCacheLineFloats = 16;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Float4 = float __attribute__((vector_size(16)));
/// Also what comparing two `Float4` gives: all ones where true. `mask ? a : b` selects by lane.
using Int4 = int32_t __attribute__((vector_size(16)));

TORCHLET_INLINE Float4 splat(float value) { return wasm_f32x4_splat(value); }
TORCHLET_INLINE Float4 load(const float* source) { return wasm_v128_load(source); }
TORCHLET_INLINE Float4 load_splat(const float* source) { return wasm_v128_load32_splat(source); }

namespace detail {
template <float kValue>
inline float stored_constant = kValue;  // Not const, or the compiler would fold it back into the code.
}  // namespace detail

/// A constant for an inner loop. V8 rebuilds a literal vector in three instructions at every use; this is one load.
template <float kValue>
TORCHLET_INLINE Float4 constant() {
  return load_splat(&detail::stored_constant<kValue>);
}

TORCHLET_INLINE void store(float* destination, Float4 value) { wasm_v128_store(destination, value); }

/// Stores the first `count` lanes, or all four if `count` is larger.
TORCHLET_INLINE void store(float* destination, Float4 value, size_t count) {
  if (count >= kLanes) [[likely]] {
    store(destination, value);
    return;
  }
  if (count > 0) destination[0] = value[0];
  if (count > 1) destination[1] = value[1];
  if (count > 2) destination[2] = value[2];
}

/// The first `count` lanes of `value`, and `rest` in the others.
TORCHLET_INLINE Float4 first_lanes(Float4 value, size_t count, float rest) {
  return Int4{0, 1, 2, 3} < static_cast<int32_t>(count) ? value : splat(rest);
}

/// a × b + c, in one instruction where the engine has relaxed SIMD.
TORCHLET_INLINE Float4 multiply_add(Float4 a, Float4 b, Float4 c) {
#ifdef __wasm_relaxed_simd__
  return wasm_f32x4_relaxed_madd(a, b, c);
#else
  return (a * b) + c;
#endif
}

/// One instruction each on x86. A NaN in `value` stays; one in `bound` is ignored.
TORCHLET_INLINE Float4 at_least(Float4 value, Float4 bound) { return wasm_f32x4_pmax(value, bound); }
TORCHLET_INLINE Float4 at_most(Float4 value, Float4 bound) { return wasm_f32x4_pmin(value, bound); }
template <float kLow, float kHigh>
TORCHLET_INLINE Float4 clamp(Float4 value) {
  return at_most(at_least(value, constant<kLow>()), constant<kHigh>());
}

/// These give NaN if either side is NaN.
TORCHLET_INLINE Float4 maximum(Float4 a, Float4 b) { return wasm_f32x4_max(a, b); }
TORCHLET_INLINE Float4 minimum(Float4 a, Float4 b) { return wasm_f32x4_min(a, b); }

TORCHLET_INLINE Float4 abs(Float4 value) { return wasm_f32x4_abs(value); }
TORCHLET_INLINE Float4 sqrt(Float4 value) { return wasm_f32x4_sqrt(value); }
/// Rounds halves to even.
TORCHLET_INLINE Float4 nearest(Float4 value) { return wasm_f32x4_nearest(value); }

/// The same bits as the other type.
TORCHLET_INLINE Int4 bits_of(Float4 value) { return reinterpret_cast<Int4>(value); }
TORCHLET_INLINE Float4 from_bits(Int4 bits) { return reinterpret_cast<Float4>(bits); }

TORCHLET_INLINE Float4 copysign(Float4 magnitude, Float4 sign) {
  return wasm_v128_bitselect(sign, magnitude, splat(-0.0F));
}

TORCHLET_INLINE Int4 is_nan(Float4 value) { return wasm_f32x4_ne(value, value); }
TORCHLET_INLINE bool any_lane(Int4 mask) { return wasm_v128_any_true(mask); }

TORCHLET_INLINE float sum_lanes(Float4 value) { return (value[0] + value[1]) + (value[2] + value[3]); }
TORCHLET_INLINE float largest_lane(Float4 value) {
  return std::max(std::max(value[0], value[1]), std::max(value[2], value[3]));
}

/// The sum of each vector's lanes, in a lane of its own.
template <class Vector>
TORCHLET_INLINE Vector sum_each(Vector first, Vector second, Vector third, Vector fourth) {
  const auto add_pairs = [](Vector left, Vector right) __attribute__((always_inline)) {
    return __builtin_shufflevector(left, right, 0, 2, 4, 6) + __builtin_shufflevector(left, right, 1, 3, 5, 7);
  };
  return add_pairs(add_pairs(first, second), add_pairs(third, fourth));
}

}  // namespace torchlet::simd
