// Ops that put tensors side by side.
#include "ops/join.gen.h"
#include "ops/layout.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// PyTorch lets a tensor of shape [0] join anything.
bool is_placeholder(const Tensor& tensor) { return tensor.dim() == 1 && tensor.numel() == 0; }

}  // namespace

/// Joins tensors along an existing dimension.
TORCHLET_OP("cat(Tensor[] tensors, int dim=0) -> Tensor", torch)
TORCHLET_OP("concat(Tensor[] tensors, int dim=0) -> Tensor", torch)
TORCHLET_OP("concatenate(Tensor[] tensors, int dim=0) -> Tensor", torch)
Tensor cat(TensorList tensors, int64_t dim) {
  TORCHLET_CHECK(!tensors.empty(), "needs at least one tensor, got none");
  const Tensor* largest = tensors.data();
  DType dtype = largest->dtype();
  for (const Tensor& tensor : tensors) {
    TORCHLET_CHECK(tensor.dim() > 0, "tensors must have at least one dimension, got a scalar");
    dtype = promote_types(dtype, tensor.dtype());
    if (is_placeholder(*largest) || tensor.numel() > largest->numel()) largest = &tensor;
  }
  if (is_placeholder(*largest)) return Tensor::empty({0}, dtype);

  const int axis = wrap_dim(dim, largest->dim());
  Dims shape = largest->shape();
  int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    if (is_placeholder(tensor)) continue;
    if (tensor.dim() == shape.size()) shape[axis] = tensor.shape()[axis];
    TORCHLET_CHECK(tensor.shape() == shape, "shapes must match except in dimension {}, got {} and {}", dim,
                   largest->shape(), tensor.shape());
    total += shape[axis];
  }
  shape[axis] = total;

  Tensor result = empty_stored_like(*largest, shape, dtype);
  Located destination = locate_for_writing(result);
  for (const Tensor& tensor : tensors) {
    if (tensor.numel() == 0) continue;
    kernels::copy(tensor.shape(), locate(tensor), destination);
    destination.data += tensor.shape()[axis] * destination.strides[axis] * element_size(dtype);
  }
  return result;
}

/// Joins tensors of one shape along a new dimension.
TORCHLET_OP("stack(Tensor[] tensors, int dim=0) -> Tensor", torch)
Tensor stack(TensorList tensors, int64_t dim) {
  Tensors slices;
  slices.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    TORCHLET_CHECK(tensor.shape() == tensors[0].shape(), "all shapes must be equal, got {} and {}", tensors[0].shape(),
                   tensor.shape());
    slices.push_back(unsqueeze(tensor, dim));
  }
  return cat(slices, dim);
}

}  // namespace torchlet::ops
