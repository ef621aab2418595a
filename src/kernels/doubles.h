// Four floats as doubles. The compiler's own conversion between such vectors goes one lane at a time.
#pragma once

#include "kernels/simd.h"

namespace torchlet::simd {

using Double2 = double __attribute__((vector_size(16)));

struct Double4 {
  Double2 low;
  Double2 high;
};

TORCHLET_INLINE Double4 widen(Float4 x) {
  return {wasm_f64x2_promote_low_f32x4(x), wasm_f64x2_promote_low_f32x4(wasm_i64x2_shuffle(x, x, 1, 1))};
}

/// Reads two floats.
TORCHLET_INLINE Double2 load_widened(const float* source) {
  return wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(source));
}

TORCHLET_INLINE Float4 narrow(Double4 x) {
  return wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(x.low), wasm_f32x4_demote_f64x2_zero(x.high), 0, 2);
}

}  // namespace torchlet::simd
