// ATen's views that have no Python form here.
#include "ops/aten_views.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {

TORCHLET_OP("as_strided_(Tensor(a!) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor(a!)",
            aten)
Tensor as_strided_(const Tensor& self, const Dims& size, const Dims& stride, std::optional<int64_t> storage_offset) {
  return turn_into(self, as_strided(self, size, stride, storage_offset));
}

/// A storage never grows, so a size that does not fit in it is refused.
TORCHLET_OP("resize_(Tensor(a!) self, SymInt[] size) -> Tensor(a!)", aten)
Tensor resize_(const Tensor& self, const Dims& size) {
  return size == self.shape() ? self : as_strided_(self, size, contiguous_strides(size));
}

}  // namespace torchlet::ops
