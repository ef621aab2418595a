// What a tensor says about itself.
#include "ops/inspection.gen.h"

namespace torchlet::ops {

/// The size of each dimension.
TORCHLET_OP("shape(Tensor self) -> int[]", property)
TORCHLET_OP("size(Tensor self) -> int[]", method)
Dims shape(const Tensor& self) { return self.shape(); }

/// The size of one dimension.
TORCHLET_OP("size.int(Tensor self, int dim) -> int", method)
int64_t size(const Tensor& self, int64_t dim) { return self.size(dim); }

/// The step, in elements, along each dimension.
TORCHLET_OP("stride(Tensor self) -> int[]", method)
Dims strides(const Tensor& self) { return self.strides(); }

/// The step, in elements, along one dimension.
TORCHLET_OP("stride.int(Tensor self, int dim) -> int", method)
int64_t stride(const Tensor& self, int64_t dim) { return self.stride(dim); }

/// Where the first element is in the storage.
TORCHLET_OP("storage_offset(Tensor self) -> int", method)
int64_t storage_offset(const Tensor& self) { return self.offset(); }

/// The number of dimensions.
TORCHLET_OP("dim(Tensor self) -> int", method)
TORCHLET_OP("ndim(Tensor self) -> int", property)
int64_t dim(const Tensor& self) { return self.dim(); }

/// The number of elements.
TORCHLET_OP("numel(Tensor self) -> int", torch, method)
int64_t numel(const Tensor& self) { return self.numel(); }

/// The type of the elements.
TORCHLET_OP("dtype(Tensor self) -> ScalarType", property)
DType dtype(const Tensor& self) { return self.dtype(); }

/// Always `'cpu'`.
TORCHLET_OP("device(Tensor self) -> Device", property)
std::string_view device(const Tensor& /*self*/) { return "cpu"; }

/// Whether the elements are in row-major order, with no gaps.
TORCHLET_OP("is_contiguous(Tensor self) -> bool", method)
bool is_contiguous(const Tensor& self) { return self.is_contiguous(); }

}  // namespace torchlet::ops
