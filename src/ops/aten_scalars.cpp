// ATen's ops on Python numbers, which exported programs call.
#include "ops/aten_scalars.gen.h"
#include "ops/creation.gen.h"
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

TORCHLET_OP("is_nonzero(Tensor self) -> bool", aten)
bool is_nonzero(const Tensor& self) { return item(self).to<bool>(); }

TORCHLET_OP("_assert_async.msg(Tensor self, str assert_msg='an assertion failed') -> ()", aten)
void assert_async(const Tensor& self, std::string_view assert_msg) { assert_scalar(item(self), assert_msg); }

/// A number as the first operand of an elementwise op: a tensor that promotes with `other` as the number would.
TORCHLET_OP("_number_beside(Scalar self, Tensor other) -> Tensor", aten)
Tensor number_beside(Scalar self, const Operand& other) {
  const DType own = self.dtype_beside(DType::kInt64);
  // Beside a tensor with dimensions, one without any gives way already.
  const bool gives_way =
      other.tensor.defined() && other.tensor.dim() == 0 && category(own) == category(other.tensor.dtype());
  return full({}, self, gives_way ? other.tensor.dtype() : own);
}

}  // namespace torchlet::ops
