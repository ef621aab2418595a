#include "kernels/gelu.h"

#include "kernels/vector_math.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

template <bool kUsesTanh>
TORCHLET_INLINE Float4 gelu(Float4 x) {
  constexpr float kScale = 0.7978845608F;  // √(2 / π)
  constexpr float kCubic = 0.044715F;
  const Float4 odd =
      kUsesTanh ? simd::tanh(x * simd::polynomial<kScale * kCubic, kScale>(x * x)) : simd::erf_of_scaled(x);
  return x * simd::polynomial<0.5F, 0.5F>(odd);
}

// Two vectors at a time share the loads of the coefficients, which are otherwise the limit.
template <bool kUsesTanh>
void run(size_t count, const void* const* inputs, void* output, const void* /*parameters*/) {
  const auto* from = static_cast<const float*>(inputs[0]);
  auto* to = static_cast<float*>(output);
  for (size_t at = 0; at < count; at += 2 * kLanes) {
    const size_t next = at + kLanes < count ? at + kLanes : at;
    const Float4 first = gelu<kUsesTanh>(simd::load(from + at));
    const Float4 second = gelu<kUsesTanh>(simd::load(from + next));
    simd::store(to + at, first, count - at);
    simd::store(to + next, second, count - next);
  }
}

}  // namespace

Loop gelu_loop(bool uses_tanh) { return uses_tanh ? run<true> : run<false>; }

}  // namespace torchlet::kernels
