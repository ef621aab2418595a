// ATen's ops on Python numbers, which exported programs call.
#include "ops/aten_scalars.gen.h"
#include "ops/layout.h"

namespace torchlet::ops {

TORCHLET_OP("item(Tensor self) -> Scalar", aten)
TORCHLET_OP("_local_scalar_dense(Tensor self) -> Scalar", aten)
Scalar item(const Tensor& self) {
  TORCHLET_CHECK(self.numel() == 1 && self.dtype() != DType::kComplex64, "needs one real element, got {}",
                 Value(self).describe());
  if (self.dtype() == DType::kBool) return Dense<bool>(self)[0];
  return is_integral(self.dtype()) ? Scalar(Dense<int64_t>(self)[0]) : Scalar(Dense<float>(self)[0]);
}

TORCHLET_OP("_assert_scalar(Scalar self, str assert_msg) -> ()", aten)
void assert_scalar(Scalar self, std::string_view assert_msg) { TORCHLET_CHECK(self.to<bool>(), "{}", assert_msg); }

}  // namespace torchlet::ops
