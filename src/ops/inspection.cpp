// What a tensor says about itself.
#include "ops/inspection.gen.h"
#include "ops/memory_format.h"

namespace torchlet::ops {

/// The size of each dimension.
TORCHLET_OP("shape(Tensor self) -> int[]", property)
TORCHLET_OP("size(Tensor self) -> int[]", method)
Dims shape(const Tensor& self) { return self.shape(); }

/// The size of one dimension.
TORCHLET_OP("size.int(Tensor self, int dim) -> int", method)
TORCHLET_OP("sym_size.int(Tensor self, int dim) -> int", aten)
int64_t size(const Tensor& self, int64_t dim) { return self.size(dim); }

/// The step, in elements, along each dimension.
TORCHLET_OP("stride(Tensor self) -> int[]", method)
Dims strides(const Tensor& self) { return self.strides(); }

/// The step, in elements, along one dimension.
TORCHLET_OP("stride.int(Tensor self, int dim) -> int", method)
TORCHLET_OP("sym_stride.int(Tensor self, int dim) -> int", aten)
int64_t stride(const Tensor& self, int64_t dim) { return self.stride(dim); }

/// Where the first element is in the storage.
TORCHLET_OP("storage_offset(Tensor self) -> int", method)
TORCHLET_OP("sym_storage_offset(Tensor self) -> int", aten)
int64_t storage_offset(const Tensor& self) { return self.offset(); }

/// The number of dimensions.
TORCHLET_OP("dim(Tensor self) -> int", method)
TORCHLET_OP("ndim(Tensor self) -> int", property)
int64_t dim(const Tensor& self) { return self.dim(); }

/// The number of elements.
TORCHLET_OP("numel(Tensor self) -> int", torch, method)
TORCHLET_OP("nelement(Tensor self) -> int", method)
TORCHLET_OP("sym_numel(Tensor self) -> int", aten)
int64_t numel(const Tensor& self) { return self.numel(); }

/// The type of the elements.
TORCHLET_OP("dtype(Tensor self) -> ScalarType", property)
DType dtype(const Tensor& self) { return self.dtype(); }

/// Always `'cpu'`.
TORCHLET_OP("device(Tensor self) -> Device", property)
std::string_view device(const Tensor& /*self*/) { return "cpu"; }

/// Whether the elements lie in the given order, by default row-major, with no gaps.
TORCHLET_OP(
    "is_contiguous(Tensor self, *, str{contiguous_format|channels_last|channels_last_3d}? memory_format=None) -> bool",
    method)
TORCHLET_OP("sym_is_contiguous(Tensor self, str? memory_format=None) -> bool", aten)
bool is_contiguous(const Tensor& self, std::optional<std::string_view> memory_format) {
  return has_format(self, memory_format);
}

/// Whether the dtype is float32.
TORCHLET_OP("is_floating_point(Tensor self) -> bool", torch, method)
bool is_floating_point(const Tensor& self) { return self.dtype() == DType::kFloat32; }

/// Whether the dtype is complex64.
TORCHLET_OP("is_complex(Tensor self) -> bool", torch, method)
bool is_complex(const Tensor& self) { return self.dtype() == DType::kComplex64; }

/// Whether the dtype has negative numbers.
TORCHLET_OP("is_signed(Tensor self) -> bool", method)
bool is_signed(const Tensor& self) { return self.dtype() > DType::kUInt8; }

/// The bytes in one element.
TORCHLET_OP("element_size(Tensor self) -> int", method)
TORCHLET_OP("itemsize(Tensor self) -> int", property)
int64_t item_size(const Tensor& self) { return element_size(self.dtype()); }

/// The bytes in all the elements.
TORCHLET_OP("nbytes(Tensor self) -> int", property)
int64_t nbytes(const Tensor& self) { return self.numel() * item_size(self); }

}  // namespace torchlet::ops
