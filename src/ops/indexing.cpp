// Reading and writing whole slices by index.
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/indexing.gen.h"
#include "ops/selection.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// A scalar is indexed as a vector of one element.
Subscript slices_along(const Tensor& self, int64_t dim, const Tensor& index) {
  check_index_dtype(index, "index");
  TORCHLET_CHECK(index.dim() <= 1, "index must have at most one dimension, got shape {}", index.shape());
  const int axis = wrap_dim(dim, self.dim());
  return {self.dim() == 0 ? flatten(self) : self, {axis}, {flatten(index)}};
}

Tensor write_source(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source, Combine combine) {
  const Subscript slices = slices_along(self, dim, index);
  Dims shape = slices.view.shape();
  shape[slices.dims[0]] = index.numel();
  check_dtype(source, self.dtype(), "source");
  const Tensor listed = source.dim() == 0 ? flatten(source) : source;
  check_shape(listed, shape, "source");
  write_slices(slices, Negatives::kRefused, listed, combine);
  return self;
}

// `view` is part of `copy`.
Tensor with_part_replaced(Tensor copy, const Tensor& view, const Tensor& src) {
  check_shape(src, view.shape(), "src");
  copy_(view, src);
  return copy;
}

}  // namespace

/// Python's `x[...]`. An item is an integer, a slice such as `'1:-1'`, `null` for a new dimension, `'...'`, or an
/// array or tensor of indices or booleans. Without the last kind, the result is a view.
TORCHLET_OP("index(Tensor(a) self, Index[] indices) -> Tensor(a)", method)
Tensor index(const Tensor& self, ValueList indices) {
  Subscript subscript = resolve_subscript(self, indices);
  return subscript.dims.empty() ? std::move(subscript.view) : read_slices(subscript, Negatives::kCountFromEnd);
}

/// Python's `x[...] = values`, with the items that `index` takes. `accumulate` adds, once for each repeated index.
TORCHLET_OP("index_put_(Tensor(a!) self, Index[] indices, Tensor values, bool accumulate=False) -> Tensor(a!)", torch,
            method)
Tensor index_put_(const Tensor& self, ValueList indices, const Operand& values, bool accumulate) {
  const Subscript subscript = resolve_subscript(self, indices);
  Tensor source = to_values(values, self.dtype());
  // As NumPy, ignore leading ones.
  while (source.dim() > 0 && source.size(0) == 1 && source.shape() != subscript.view.shape())
    source = select(source, 0, 0);

  if (subscript.dims.empty()) {
    copy_(subscript.view, accumulate ? add(subscript.view, to(source, self.dtype())) : source);
  } else {
    if (source.numel() > 1) check_dtype(source, self.dtype(), "values");
    check_fill_value(source, self.dtype());
    write_slices(subscript, Negatives::kCountFromEnd, source, accumulate ? Combine::kAdd : Combine::kReplace);
  }
  return self;
}

/// A copy, changed as by `index_put_`.
TORCHLET_OP("index_put(Tensor self, Index[] indices, Tensor values, bool accumulate=False) -> Tensor", torch, method)
Tensor index_put(const Tensor& self, ValueList indices, const Operand& values, bool accumulate) {
  return index_put_(clone(self), indices, values, accumulate);
}

/// The slices along `dim` at the positions in `index`.
TORCHLET_OP("index_select(Tensor self, int dim, Tensor index) -> Tensor", torch, method)
Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index) {
  const Tensor result = read_slices(slices_along(self, dim, index), Negatives::kRefused);
  return self.dim() == 0 ? view(result, {}) : result;
}

/// The elements at row-major positions, in the shape of `index`.
TORCHLET_OP("take(Tensor self, Tensor index) -> Tensor", torch, method)
Tensor take(const Tensor& self, const Tensor& index) {
  check_dtype(index, DType::kInt64, "index");
  return read_slices({flatten(self), {0}, {index}}, Negatives::kCountFromEnd);
}

/// Adds `alpha` times each slice of `source` along `dim` to the slice at its position in `index`.
TORCHLET_OP("index_add_(Tensor(a!) self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor(a!)",
            method)
Tensor index_add_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source, Scalar alpha) {
  const bool is_scaled = alpha.to<double>() != 1;
  return write_source(self, dim, index, is_scaled ? mul(source, to_values(alpha, source.dtype())) : source,
                      Combine::kAdd);
}

/// A copy, changed as by `index_add_`.
TORCHLET_OP("index_add(Tensor self, int dim, Tensor index, Tensor source, *, Scalar alpha=1) -> Tensor", torch, method)
Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source, Scalar alpha) {
  return index_add_(clone(self, "contiguous_format"), dim, index, source, alpha);
}

/// Writes each slice of `source` along `dim` at its position in `index`.
TORCHLET_OP("index_copy_(Tensor(a!) self, int dim, Tensor index, Tensor source) -> Tensor(a!)", method)
Tensor index_copy_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return write_source(self, dim, index, source, Combine::kReplace);
}

/// A copy, changed as by `index_copy_`.
TORCHLET_OP("index_copy(Tensor self, int dim, Tensor index, Tensor source) -> Tensor", torch, method)
Tensor index_copy(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return index_copy_(clone(self, "contiguous_format"), dim, index, source);
}

/// Fills the slices along `dim` at the positions in `index`.
TORCHLET_OP("index_fill_(Tensor(a!) self, int dim, Tensor index, Tensor value) -> Tensor(a!)", method)
Tensor index_fill_(const Tensor& self, int64_t dim, const Tensor& index, const Operand& value) {
  const Tensor element = to_values(value, self.dtype());
  check_shape(element, {}, "value");
  check_fill_value(element, self.dtype());
  write_slices(slices_along(self, dim, index), Negatives::kCountFromEnd, element);
  return self;
}

/// A copy, changed as by `index_fill_`.
TORCHLET_OP("index_fill(Tensor self, int dim, Tensor index, Tensor value) -> Tensor", torch, method)
Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index, const Operand& value) {
  return index_fill_(clone(self), dim, index, value);
}

/// A copy with `src` in place of `select(dim, index)`.
TORCHLET_OP("select_scatter(Tensor self, Tensor src, int dim, SymInt index) -> Tensor", torch, method)
Tensor select_scatter(const Tensor& self, const Tensor& src, int64_t dim, int64_t index) {
  const Tensor copy = clone(self);
  return with_part_replaced(copy, select(copy, dim, index), src);
}

/// A copy with `src` in place of the slice `start:end:step` along `dim`.
TORCHLET_OP(
    "slice_scatter(Tensor self, Tensor src, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor",
    torch, method)
Tensor slice_scatter(const Tensor& self, const Tensor& src, int64_t dim, std::optional<int64_t> start,
                     std::optional<int64_t> end, int64_t step) {
  const Tensor copy = clone(self);
  return with_part_replaced(copy, slice(copy, dim, start, end, step), src);
}

}  // namespace torchlet::ops
