// Ops that put tensors side by side.
#include <algorithm>

#include "kernels/block_copy.h"
#include "ops/feature_map.h"
#include "ops/join.gen.h"
#include "ops/layout.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

constexpr size_t kShortestRowBytes = 16;

// PyTorch lets a tensor of shape [0] join anything.
bool is_placeholder(const Tensor& tensor) { return tensor.dim() == 1 && tensor.numel() == 0; }

// Explicit channels-last strides pass to the result if every input has them.
Tensor empty_joined(TensorList tensors, const Tensor& model, const Dims& shape, DType dtype) {
  const auto looks_channels_last = [](const Tensor& tensor) { return suggested_order(tensor) == Order::kChannelsLast; };
  if (!model.is_contiguous() && std::ranges::all_of(tensors, looks_channels_last))
    return empty_feature_map(shape, Order::kChannelsLast, Order::kChannelsLast, dtype);
  return empty_stored_like(model, shape, dtype);
}

// Writes the tensors one after another along `axis`, which they lack if they are being stacked.
Tensor fill_joined(Tensor result, TensorList tensors, int axis) {
  if (result.numel() == 0) return result;
  Located destination = locate_for_writing(result);
  const DType dtype = result.dtype();
  const size_t size = element_size(dtype);
  const size_t step = static_cast<size_t>(destination.strides[axis]) * size;
  const size_t row_bytes = static_cast<size_t>(result.shape()[axis]) * step;
  const bool is_row_major = result.is_contiguous() && result.storage().source() == nullptr;
  const size_t rows = result.nbytes() / row_bytes;

  for (const Tensor& tensor : tensors) {
    if (tensor.numel() == 0) continue;
    const bool is_stacked = tensor.dim() < result.dim();
    const size_t bytes = (is_stacked ? 1 : static_cast<size_t>(tensor.shape()[axis])) * step;

    // A row-major piece is a block of whole rows, which spares the cost of planning a strided copy.
    if (is_row_major && tensor.is_contiguous() && tensor.dtype() == dtype && tensor.storage().source() == nullptr &&
        (rows == 1 || bytes >= kShortestRowBytes)) {
      kernels::copy_block(rows, bytes / size, {const_cast<std::byte*>(tensor.data<std::byte>()), dtype, bytes, size},
                          {destination.data, dtype, row_bytes, size});
    } else {
      kernels::Array piece{destination.data, dtype, destination.strides};
      if (is_stacked) piece.strides.erase(axis);
      kernels::copy(tensor.shape(), locate(tensor), piece);
    }
    destination.data += bytes;
  }
  return result;
}

// `cat`, after adding leading dimensions to the tensors that have fewer than `rank`.
Tensor cat_at_rank(TensorList tensors, int rank, int64_t dim) {
  Tensors raised(tensors.begin(), tensors.end());
  for (Tensor& tensor : raised) tensor = with_least_rank(tensor, rank);
  return cat(raised, dim);
}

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

  return fill_joined(empty_joined(tensors, *largest, shape, dtype), tensors, axis);
}

/// Joins tensors of one shape along a new dimension.
TORCHLET_OP("stack(Tensor[] tensors, int dim=0) -> Tensor", torch)
Tensor stack(TensorList tensors, int64_t dim) {
  TORCHLET_CHECK(!tensors.empty(), "needs at least one tensor, got none");
  const Tensor& first = tensors[0];
  DType dtype = first.dtype();
  for (const Tensor& tensor : tensors) {
    TORCHLET_CHECK(tensor.shape() == first.shape(), "all shapes must be equal, got {} and {}", first.shape(),
                   tensor.shape());
    dtype = promote_types(dtype, tensor.dtype());
  }

  const int axis = wrap_dim(dim, first.dim() + 1);
  Dims shape = first.shape();
  shape.insert(axis, tensors.size());
  return fill_joined(
      is_channels_last(first) ? empty_stored_like(unsqueeze(first, axis), shape, dtype) : Tensor::empty(shape, dtype),
      tensors, axis);
}

/// Joins vectors end to end, and larger tensors along their second dimension.
TORCHLET_OP("hstack(Tensor[] tensors) -> Tensor", torch)
Tensor hstack(TensorList tensors) { return cat_at_rank(tensors, 1, !tensors.empty() && tensors[0].dim() > 1 ? 1 : 0); }

/// Joins tensors along their first dimension, with each vector as one row.
TORCHLET_OP("vstack(Tensor[] tensors) -> Tensor", torch)
Tensor vstack(TensorList tensors) { return cat_at_rank(tensors, 2, 0); }

}  // namespace torchlet::ops
