#include "kernels/random.h"

#include "kernels/vector_math.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

// Multiples of 2⁻²⁴ in [0, 1).
Float4 four_uniform(Random& random) {
  constexpr int kSpareBits = 8;
  const uint64_t first = random.bits();
  const v128_t bits = wasm_u64x2_make(first, random.bits());
  return Float4(wasm_f32x4_convert_i32x4(wasm_u32x4_shr(bits, kSpareBits))) * 0x1p-24F;
}

}  // namespace

void Random::fill_uniform(std::span<float> values, float shift, float scale) {
  for (size_t at = 0; at < values.size(); at += kLanes) {
    simd::store(&values[at], shift + (scale * four_uniform(*this)), values.size() - at);
  }
}

// The Box-Muller transform: two radii and two angles give four numbers.
void Random::fill_normal(std::span<float> values, float shift, float scale) {
  for (size_t at = 0; at < values.size(); at += kLanes) {
    const Float4 uniform = four_uniform(*this);
    const Float4 radius = simd::sqrt(-2.0F * simd::log(1.0F - __builtin_shufflevector(uniform, uniform, 0, 0, 1, 1)));
    const Float4 angle = 2 * simd::kPi * __builtin_shufflevector(uniform, uniform, 2, 2, 3, 3);
    const Float4 normal = radius * simd::turned_sine(angle, simd::Int4{0, 1, 0, 1});
    simd::store(&values[at], shift + (scale * normal), values.size() - at);
  }
}

}  // namespace torchlet::kernels
