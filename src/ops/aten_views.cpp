// ATen's views that have no Python form here.
#include "ops/aten_views.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {

TORCHLET_OP("as_strided_(Tensor(a!) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor(a!)",
            aten)
Tensor as_strided_(const Tensor& self, const Dims& size, const Dims& stride, std::optional<int64_t> storage_offset) {
  self.become(as_strided(self, size, stride, storage_offset));
  return self;
}

/// A storage never grows, so a size that does not fit in it is refused.
TORCHLET_OP("resize_(Tensor(a!) self, SymInt[] size) -> Tensor(a!)", aten)
Tensor resize_(const Tensor& self, const Dims& size) {
  return size == self.shape() ? self : as_strided_(self, size, contiguous_strides(size));
}

TORCHLET_OP("atleast_1d(Tensor self, int rank=1) -> Tensor", aten)
TORCHLET_OP("atleast_2d(Tensor self, int rank=2) -> Tensor", aten)
Tensor with_least_rank(const Tensor& self, int64_t rank) {
  Tensor result = self;
  while (result.dim() < rank) result = unsqueeze(result, 0);
  return result;
}

}  // namespace torchlet::ops
