// Facts about the running instance.
#include "bindings/runtime.gen.h"
#include "kernels/gemv.h"
#include "kernels/variant.h"

namespace torchlet::bindings {

TORCHLET_OP("_has_relaxed_simd() -> bool")
bool has_relaxed_simd() { return kernels::has_relaxed_simd(); }

TORCHLET_OP("_spare_registers() -> ()")
void spare_registers() { kernels::spare_registers(); }

TORCHLET_OP("_count_tensors() -> int")
int64_t count_tensors() { return Tensor::live_count(); }

}  // namespace torchlet::bindings
