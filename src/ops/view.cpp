// Ops that give another view of the same storage.
#include <algorithm>

#include "ops/axis.h"
#include "ops/copy.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// Fills in the one size that may be -1.
Dims infer_shape(const Dims& requested, int64_t count) {
  Dims shape = requested;
  int64_t* unknown = nullptr;
  for (int64_t& size : shape) {
    if (size >= 0) continue;
    TORCHLET_CHECK(size == -1 && unknown == nullptr, "sizes must not be negative, but for one -1, got {}", requested);
    unknown = &size;
    size = 1;
  }
  const int64_t known = shape.product();
  TORCHLET_CHECK(unknown != nullptr ? known > 0 && count % known == 0 : known == count,
                 "the new shape must hold the same {} elements, got {}", count, requested);
  if (unknown != nullptr) *unknown = count / known;
  return shape;
}

// The strides that show `self` as `shape`, if there are any. Each run of dimensions that is contiguous in itself
// must map to a run of the new ones.
std::optional<Dims> strides_for(const Tensor& self, const Dims& shape) {
  if (self.numel() == 0 && shape == self.shape()) return self.strides();
  if (self.is_contiguous()) return contiguous_strides(shape);

  Dims strides = shape;
  int next = shape.size() - 1;
  int64_t base_stride = self.strides().back();
  int64_t old_count = 1;
  int64_t new_count = 1;
  for (int dim = self.dim() - 1; dim >= 0; --dim) {
    old_count *= self.shape()[dim];
    if (dim > 0 && (self.shape()[dim - 1] == 1 || self.strides()[dim - 1] == old_count * base_stride)) continue;

    for (; next >= 0 && (new_count < old_count || shape[next] == 1); --next) {
      strides[next] = new_count * base_stride;
      new_count *= shape[next];
    }
    if (new_count != old_count) return std::nullopt;
    if (dim > 0) base_stride = self.strides()[dim - 1];
    old_count = new_count = 1;
  }
  return strides;
}

}  // namespace

/// Makes `self` the given view of its own storage. To whatever was computed from it, that counts as a write.
TORCHLET_OP("turn_into(Tensor(a!) self, Tensor view) -> Tensor(a!)")
Tensor turn_into(const Tensor& self, const Tensor& view) {
  self.become(view);
  self.storage().mark_written();
  return self;
}

/// The same elements in another shape, without copying. One size may be -1.
TORCHLET_OP("view(Tensor(a) self, SymInt[] size) -> Tensor(a)", method)
TORCHLET_OP("_unsafe_view(Tensor self, SymInt[] size) -> Tensor", aten)
Tensor view(const Tensor& self, const Dims& size) {
  const Dims shape = infer_shape(size, self.numel());
  const std::optional<Dims> strides = strides_for(self, shape);
  TORCHLET_CHECK(strides, "shape {} with strides {} cannot be viewed as {}; use reshape()", self.shape(),
                 self.strides(), size);
  return self.restrided(shape, *strides, self.offset());
}

/// The same elements in another shape: a view if the strides allow one, otherwise a copy. One size may be -1.
TORCHLET_OP("reshape(Tensor(a) self, SymInt[] shape) -> Tensor(a)", torch, method)
Tensor reshape(const Tensor& self, const Dims& shape) {
  const Dims inferred = infer_shape(shape, self.numel());
  const std::optional<Dims> strides = strides_for(self, inferred);
  return strides ? self.restrided(inferred, *strides, self.offset()) : view(contiguous(self), inferred);
}

/// A view with the shape of `other`.
TORCHLET_OP("view_as(Tensor(a) self, Tensor other) -> Tensor(a)", method)
Tensor view_as(const Tensor& self, const Tensor& other) { return view(self, other.shape()); }

/// The same elements in the shape of `other`.
TORCHLET_OP("reshape_as(Tensor(a) self, Tensor other) -> Tensor(a)", method)
Tensor reshape_as(const Tensor& self, const Tensor& other) { return reshape(self, other.shape()); }

/// The elements in one contiguous dimension.
TORCHLET_OP("ravel(Tensor(a) self) -> Tensor(a)", torch, method)
Tensor ravel(const Tensor& self) { return view(contiguous(self), {self.numel()}); }

/// Joins the dimensions from `start_dim` to `end_dim` into one.
TORCHLET_OP("flatten.using_ints(Tensor(a) self, int start_dim=0, int end_dim=-1) -> Tensor(a)", torch, method)
Tensor flatten(const Tensor& self, int64_t start_dim, int64_t end_dim) {
  const int first = wrap_dim(start_dim, self.dim());
  const int last = wrap_dim(end_dim, self.dim());
  TORCHLET_CHECK(first <= last, "start_dim must not come after end_dim, got {} and {}", start_dim, end_dim);
  if (self.dim() == 0) return view(self, {1});
  if (first == last) return self;

  Dims shape = self.shape().slice(0, first);
  shape.push_back(self.shape().slice(first, last + 1).product());
  shape.append(self.shape().slice(last + 1));
  return reshape(self, shape);
}

/// Splits one dimension into several. One size may be -1.
TORCHLET_OP("unflatten.int(Tensor(a) self, int dim, SymInt[] sizes) -> Tensor(a)", torch, method)
Tensor unflatten(const Tensor& self, int64_t dim, const Dims& sizes) {
  const int axis = existing_dim(self, dim);
  TORCHLET_CHECK(!sizes.empty(), "sizes must not be empty");
  Dims shape = self.shape().slice(0, axis);
  shape.append(infer_shape(sizes, self.shape()[axis]));
  shape.append(self.shape().slice(axis + 1));
  return view(self, shape);
}

/// Removes the dimensions of size 1: all of them, or those among `dim`.
TORCHLET_OP("squeeze.dims(Tensor(a) self, int[1]? dim=None) -> Tensor(a)", torch, method)
Tensor squeeze(const Tensor& self, const std::optional<Dims>& dim) {
  const uint32_t chosen = dim ? dim_mask(*dim, self.dim()) : ~0U;
  Dims shape;
  Dims strides;
  for (int axis = 0; axis < self.dim(); ++axis) {
    if (self.shape()[axis] == 1 && has_dim(chosen, axis)) continue;
    shape.push_back(self.shape()[axis]);
    strides.push_back(self.strides()[axis]);
  }
  return self.restrided(shape, strides, self.offset());
}

/// `squeeze`, changing this tensor's own shape.
TORCHLET_OP("squeeze_.dims(Tensor(a!) self, int[1]? dim=None) -> Tensor(a!)", method)
Tensor squeeze_(const Tensor& self, const std::optional<Dims>& dim) { return turn_into(self, squeeze(self, dim)); }

/// Inserts a dimension of size 1.
TORCHLET_OP("unsqueeze(Tensor(a) self, int dim) -> Tensor(a)", torch, method)
Tensor unsqueeze(const Tensor& self, int64_t dim) {
  const int axis = wrap_dim(dim, self.dim() + 1);
  Dims shape = self.shape();
  Dims strides = self.strides();
  strides.insert(axis, axis < self.dim() ? shape[axis] * strides[axis] : 1);
  shape.insert(axis, 1);
  return self.restrided(shape, strides, self.offset());
}

/// `unsqueeze`, changing this tensor's own shape.
TORCHLET_OP("unsqueeze_(Tensor(a!) self, int dim) -> Tensor(a!)", method)
Tensor unsqueeze_(const Tensor& self, int64_t dim) { return turn_into(self, unsqueeze(self, dim)); }

/// Adds leading dimensions of size 1 until there are `rank`.
TORCHLET_OP("atleast_1d(Tensor self, int rank=1) -> Tensor", aten)
TORCHLET_OP("atleast_2d(Tensor self, int rank=2) -> Tensor", aten)
Tensor with_least_rank(const Tensor& self, int64_t rank) {
  Tensor result = self;
  while (result.dim() < rank) result = unsqueeze(result, 0);
  return result;
}

/// Puts the dimensions in the given order.
TORCHLET_OP("permute(Tensor(a) self, int[] dims) -> Tensor(a)", torch, method)
Tensor permute(const Tensor& self, const Dims& dims) {
  TORCHLET_CHECK(dims.size() == self.dim(), "dims must name each dimension of shape {}, got {}", self.shape(), dims);
  dim_mask(dims, self.dim());
  Dims shape = dims;
  Dims strides = dims;
  for (int axis = 0; axis < self.dim(); ++axis) {
    const int from = wrap_dim(dims[axis], self.dim());
    shape[axis] = self.shape()[from];
    strides[axis] = self.strides()[from];
  }
  return self.restrided(shape, strides, self.offset());
}

/// Swaps two dimensions.
TORCHLET_OP("transpose.int(Tensor(a) self, int dim0, int dim1) -> Tensor(a)", torch, method)
TORCHLET_OP("swapdims(Tensor(a) self, int dim0, int dim1) -> Tensor(a)", torch, method)
TORCHLET_OP("swapaxes(Tensor(a) self, int axis0:dim0, int axis1:dim1) -> Tensor(a)", torch, method)
Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1) {
  const int first = wrap_dim(dim0, self.dim());
  const int second = wrap_dim(dim1, self.dim());
  if (first == second) return self.alias();
  Dims shape = self.shape();
  Dims strides = self.strides();
  std::swap(shape[first], shape[second]);
  std::swap(strides[first], strides[second]);
  return self.restrided(shape, strides, self.offset());
}

/// `transpose`, changing this tensor's own shape.
TORCHLET_OP("transpose_(Tensor(a!) self, int dim0, int dim1) -> Tensor(a!)", method)
TORCHLET_OP("swapaxes_(Tensor(a!) self, int axis0:dim0, int axis1:dim1) -> Tensor(a!)", aten)
TORCHLET_OP("swapdims_(Tensor(a!) self, int dim0, int dim1) -> Tensor(a!)", aten)
Tensor transpose_(const Tensor& self, int64_t dim0, int64_t dim1) {
  return turn_into(self, transpose(self, dim0, dim1));
}

/// The transpose of a matrix.
TORCHLET_OP("t(Tensor(a) self) -> Tensor(a)", torch, method)
Tensor t(const Tensor& self) {
  TORCHLET_CHECK(self.dim() <= 2, "needs at most two dimensions, got shape {}", self.shape());
  return transpose(self, 0, -1);
}

/// `t`, changing this tensor's own shape.
TORCHLET_OP("t_(Tensor(a!) self) -> Tensor(a!)", method)
Tensor t_(const Tensor& self) { return turn_into(self, t(self)); }

/// This tensor with its last two dimensions swapped.
TORCHLET_OP("mT(Tensor(a) self) -> Tensor(a)", property)
Tensor transpose_matrices(const Tensor& self) {
  TORCHLET_CHECK(self.dim() != 1, "needs a matrix or a batch of them, got shape {}", self.shape());
  return self.dim() == 0 ? self : transpose(self, -2, -1);
}

/// This tensor with its dimensions reversed.
TORCHLET_OP("T(Tensor(a) self) -> Tensor(a)", property)
TORCHLET_OP("numpy_T(Tensor(a) self) -> Tensor(a)", aten)
Tensor reverse_dims(const Tensor& self) {
  Dims order;
  for (int axis = self.dim() - 1; axis >= 0; --axis) order.push_back(axis);
  return permute(self, order);
}

/// Moves dimensions to new positions, keeping the order of the others.
TORCHLET_OP("movedim.intlist(Tensor(a) self, int[1] source, int[1] destination) -> Tensor(a)", torch, method)
TORCHLET_OP("moveaxis.intlist(Tensor(a) self, int[1] source, int[1] destination) -> Tensor(a)", torch, method)
Tensor movedim(const Tensor& self, const Dims& source, const Dims& destination) {
  TORCHLET_CHECK(source.size() == destination.size(), "source and destination must be equally long, got {} and {}",
                 source, destination);
  const uint32_t moved = dim_mask(source, self.dim());
  const uint32_t taken = dim_mask(destination, self.dim());
  if (self.dim() == 0) return self.alias();

  Dims order = self.shape();
  for (int index = 0; index < source.size(); ++index) order[wrap_dim(destination[index], self.dim())] = source[index];
  for (int axis = 0, next = 0; axis < self.dim(); ++axis) {
    if (has_dim(taken, axis)) continue;
    while (has_dim(moved, next)) ++next;
    order[axis] = next++;
  }
  return permute(self, order);
}

/// Repeats dimensions of size 1, and adds leading ones, without copying. A size of -1 stays as it is.
TORCHLET_OP("expand(Tensor(a) self, SymInt[] size, *, bool implicit=False) -> Tensor(a)", method)
TORCHLET_OP("broadcast_to(Tensor(a) self, SymInt[] size) -> Tensor(a)", torch, method)
Tensor expand(const Tensor& self, const Dims& size) {
  const int added = size.size() - self.dim();
  Dims shape = size;
  Dims strides = Dims::filled(size.size(), 0);
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < self.dim(); ++axis) {
    const int64_t own = self.shape()[axis];
    if (shape[added + axis] == -1) shape[added + axis] = own;
    if (shape[added + axis] == own) strides[added + axis] = self.strides()[axis];
    fits = shape[added + axis] == own || own == 1;
  }
  TORCHLET_CHECK(fits, "shape {} cannot be broadcast to {}: only sizes of 1 can grow", self.shape(), size);
  return self.restrided(shape, strides, self.offset());
}

/// `expand` to the shape of `other`.
TORCHLET_OP("expand_as(Tensor(a) self, Tensor other) -> Tensor(a)", method)
Tensor expand_as(const Tensor& self, const Tensor& other) { return expand(self, other.shape()); }

/// Expands tensors to the one shape that they all broadcast to.
TORCHLET_OP("broadcast_tensors(Tensor[] ...tensors) -> Tensor[]", torch)
Tensors broadcast_tensors(TensorList tensors) {
  Dims shape;
  for (const Tensor& tensor : tensors) shape = broadcast_shapes(shape, tensor.shape());
  Tensors expanded;
  for (const Tensor& tensor : tensors) expanded.push_back(expand(tensor, shape));
  return expanded;
}

/// Coordinate grids: each vector, expanded along the dimensions of the others. `'xy'` swaps the first two.
TORCHLET_OP("meshgrid(Tensor[] ...tensors, *, str{ij|xy}? indexing=None) -> Tensor[]", torch)
Tensors meshgrid(TensorList tensors, std::optional<std::string_view> indexing) {
  TORCHLET_CHECK(!tensors.empty(), "needs at least one tensor, got none");
  const bool swaps = indexing == "xy" && tensors.size() > 1;
  Tensors axes;
  for (const Tensor& tensor : tensors) {
    check_dtype(tensor, tensors[0].dtype(), "every tensor");
    TORCHLET_CHECK(tensor.dim() <= 1, "tensors must have at most one dimension, got shape {}", tensor.shape());
    Dims shape = Dims::filled(tensors.size(), 1);
    shape[swaps && axes.size() < 2 ? 1 - axes.size() : axes.size()] = tensor.numel();
    axes.push_back(view(tensor, shape));
  }
  return broadcast_tensors(axes);
}

/// Every window of `size` along a dimension, `step` apart, with the windows' contents on a new last dimension.
TORCHLET_OP("unfold(Tensor(a) self, int dimension, int size, int step) -> Tensor(a)", method)
Tensor sliding_windows(const Tensor& self, int64_t dimension, int64_t size, int64_t step) {
  const int axis = wrap_dim(dimension, self.dim());
  const int64_t length = self.dim() == 0 ? 1 : self.shape()[axis];
  TORCHLET_CHECK(size >= 0 && size <= length, "size must be from 0 to {}, got {}", length, size);
  TORCHLET_CHECK(step > 0, "step must be positive, got {}", step);
  if (self.dim() == 0) return self.restrided({size}, {1}, self.offset());

  Dims shape = self.shape();
  Dims strides = self.strides();
  shape.push_back(size);
  strides.push_back(strides[axis]);
  shape[axis] = length - size + 1;
  Slice{.step = step}.apply(shape[axis], strides[axis]);
  return self.restrided(shape, strides, self.offset());
}

/// The slice at one index of a dimension, without that dimension.
TORCHLET_OP("select.int(Tensor(a) self, int dim, SymInt index) -> Tensor(a)", torch, method)
Tensor select(const Tensor& self, int64_t dim, int64_t index) {
  const int axis = existing_dim(self, dim);
  const int64_t offset = self.offset() + offset_of_position(self, axis, index);
  Dims shape = self.shape();
  Dims strides = self.strides();
  shape.erase(axis);
  strides.erase(axis);
  return self.restrided(shape, strides, offset);
}

/// Python's `start:end:step` along one dimension.
TORCHLET_OP("slice.Tensor(Tensor(a) self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor(a)",
            aten)
Tensor slice(const Tensor& self, int64_t dim, std::optional<int64_t> start, std::optional<int64_t> end, int64_t step) {
  const int axis = existing_dim(self, dim);
  Dims shape = self.shape();
  Dims strides = self.strides();
  const int64_t offset = self.offset() + Slice{start, end, step}.apply(shape[axis], strides[axis]);
  return self.restrided(shape, strides, offset);
}

/// `length` items of a dimension, from `start`.
TORCHLET_OP("narrow(Tensor(a) self, int dim, SymInt start, SymInt length) -> Tensor(a)", torch, method)
Tensor narrow(const Tensor& self, int64_t dim, int64_t start, int64_t length) {
  const int64_t size = self.shape()[existing_dim(self, dim)];
  const int64_t first = start < 0 ? start + size : start;
  if (first < 0 || length < 0 || length > size - first) {
    fail<ErrorKind::kRange>("start {} and length {} must lie within dimension {} of shape {}", start, length, dim,
                            self.shape());
  }
  return slice(self, dim, first, first + length);
}

/// `narrow`, from a position that a tensor holds.
TORCHLET_OP("narrow.Tensor(Tensor(a) self, int dim, Tensor start, SymInt length) -> Tensor(a)", torch, method)
Tensor narrow_from_tensor(const Tensor& self, int64_t dim, const Tensor& start, int64_t length) {
  TORCHLET_CHECK(start.dim() == 0 && category(start.dtype()) == category(DType::kInt64),
                 "start must be one integer, got {}", Value(start).describe());
  return narrow(self, dim, *to_long(start).data<int64_t>(), length);
}

/// A view of the storage with the given shape and strides.
TORCHLET_OP("as_strided(Tensor(a) self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor(a)",
            torch, method)
Tensor as_strided(const Tensor& self, const Dims& size, const Dims& stride, std::optional<int64_t> storage_offset) {
  return Tensor::over(Ref(&self.storage()), self.dtype(), size, stride, storage_offset.value_or(self.offset()));
}

/// Another tensor with the same elements in the same storage.
TORCHLET_OP("detach(Tensor(a) self) -> Tensor(a)", torch, method)
TORCHLET_OP("alias(Tensor(a) self) -> Tensor(a)")
TORCHLET_OP("alias(Tensor(a) self) -> Tensor(a)", aten)
TORCHLET_OP("lift_fresh(Tensor(a) self) -> Tensor(a)", aten)
TORCHLET_OP("positive(Tensor(a) self) -> Tensor(a)", aten)
Tensor detach(const Tensor& self) { return self.alias(); }

}  // namespace torchlet::ops
