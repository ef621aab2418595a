#include "kernels/epilogue.h"

namespace torchlet::kernels {

void Epilogue::apply(float* output, size_t first, size_t count) const {
  const Epilogue own = *this;  // Which the stores cannot alias.
  if (residual == nullptr && activation.low == -simd::kInfinity && activation.high == simd::kInfinity) return;

  for (size_t at = first, end = first + count; at < end; at += simd::kLanes) {
    // Past the end are results that another thread may be writing, so their lanes are not stored.
    simd::Float4 sum = simd::load(output + at);
    if (own.residual != nullptr) sum += simd::load(own.residual + at);
    simd::store(output + at, own.activation(sum), end - at);
  }
}

}  // namespace torchlet::kernels
