#include "kernels/variant.h"

namespace torchlet::kernels {

bool has_relaxed_simd() {
#ifdef __wasm_relaxed_simd__
  return true;
#else
  return false;
#endif
}

}  // namespace torchlet::kernels
