// Reading and writing single elements by an index along one dimension.
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/rounding.gen.h"
#include "ops/scatter.gen.h"
#include "ops/selection.h"
#include "ops/view.gen.h"

TORCHLET_FRAGMENT(SCATTER, "int dim, Tensor index, Tensor src, *, str{add|multiply}? reduce=None")
TORCHLET_FRAGMENT(SCATTER_VALUE, "int dim, Tensor index, Scalar value:src, *, str{add|multiply}? reduce=None")
TORCHLET_FRAGMENT(REDUCE,
                  "int dim, Tensor index, Tensor src, str{sum|prod|mean|amax|amin} reduce, *, bool include_self=True")

namespace torchlet::ops {
namespace {

constexpr int kNoAxis = -1;

Tensor at_least_vector(const Tensor& tensor) { return with_least_rank(tensor, 1); }

void check_fits(const Tensor& index, const Tensor& tensor, const char* name, int free_axis) {
  bool fits = index.dim() == tensor.dim();
  for (int axis = 0; fits && axis < index.dim(); ++axis)
    fits = axis == free_axis || index.shape()[axis] <= tensor.shape()[axis];
  TORCHLET_CHECK(fits, "index must have as many dimensions as {} and be no larger{}, got shapes {} and {}", name,
                 free_axis == kNoAxis ? "" : " except along dim", index.shape(), tensor.shape());
}

// Checked arguments, none of them a scalar.
class Scatter {
 public:
  Scatter(const Tensor& self, int64_t dim, const Tensor& index, const Operand& src)
      : self_(at_least_vector(self)),
        index_(at_least_vector(index)),
        values_(to_values(src, self.dtype())),
        axis_(wrap_dim(dim, self.dim())) {
    check_dtype(values_, self.dtype(), "src");
    if (index.numel() == 0) return;
    check_index_dtype(index, "index");
    check_fits(index_, self_, "input", axis_);
    if (!src.tensor.defined()) return;
    values_ = at_least_vector(values_);
    check_fits(index_, values_, "src", kNoAxis);
    values_ = values_.restrided(index_.shape(), values_.strides(), values_.offset());
  }

  void run(Combine combine) const { write(self_, values_, combine); }

  void reduce(std::string_view reduction, bool include_self) const {
    const bool is_extreme = reduction == "amax" || reduction == "amin";
    TORCHLET_CHECK(!is_extreme || self_.dtype() != DType::kComplex64, "{} needs real numbers, got dtype complex64",
                   reduction);
    TORCHLET_CHECK(reduction != "mean" || self_.dtype() != DType::kBool, "mean needs numbers, got dtype bool");
    if (is_extreme) {
      // Any of the values is as good a start as the lowest or highest number.
      if (!include_self) run(Combine::kReplace);
      run(reduction == "amax" ? Combine::kMax : Combine::kMin);
      return;
    }

    const bool is_product = reduction == "prod";
    if (!include_self) write(self_, full({}, is_product), Combine::kReplace);
    run(is_product ? Combine::kMultiply : Combine::kAdd);
    if (reduction == "mean") divide_by_counts(include_self);
  }

 private:
  void write(const Tensor& target, const Tensor& values, Combine combine) const {
    write_elements(target, axis_, index_, values, combine);
  }

  void divide_by_counts(bool include_self) const {
    const Tensor counts = ones(self_.shape(), DType::kInt64);
    if (!include_self) write(counts, full({}, 0), Combine::kReplace);
    write(counts, full({}, 1), Combine::kAdd);
    copy_(self_, is_integral(self_.dtype()) ? floor_divide(self_, counts) : div(self_, counts));
  }

  Tensor self_;
  Tensor index_;
  Tensor values_;
  int axis_;
};

}  // namespace

/// For each position of `index`, the element that is there but along `dim`, where it is at the index.
TORCHLET_OP("gather(Tensor self, int dim, Tensor index, *, bool sparse_grad=False) -> Tensor", torch, method)
Tensor gather(const Tensor& self, int64_t dim, const Tensor& index, bool /*sparse_grad*/) {
  const int axis = wrap_dim(dim, self.dim());
  if (index.numel() == 0) return Tensor::empty(index.shape(), self.dtype());
  check_index_dtype(index, "index");
  check_fits(at_least_vector(index), at_least_vector(self), "input", axis);
  const Tensor result = read_elements(at_least_vector(self), axis, at_least_vector(index), Negatives::kRefused);
  return index.dim() == 0 ? view(result, {}) : result;
}

/// `gather`, with the other dimensions broadcast, for what `argmax` or `argsort` gave. No `dim` flattens both.
TORCHLET_OP("take_along_dim(Tensor self, Tensor indices, int? dim=None) -> Tensor", torch, method)
Tensor take_along_dim(const Tensor& self, const Tensor& indices, std::optional<int64_t> dim) {
  check_dtype(indices, DType::kInt64, "indices");
  if (!dim) return gather(flatten(self), 0, flatten(indices));
  TORCHLET_CHECK(self.dim() == indices.dim(), "indices must have as many dimensions as input, got shapes {} and {}",
                 indices.shape(), self.shape());

  const int64_t size = self.size(*dim);
  const int axis = wrap_dim(*dim, self.dim());
  Dims shape = self.shape();
  shape[axis] = 1;
  shape = broadcast_shapes(shape, indices.shape());
  const Tensor index = expand(indices, shape);
  shape[axis] = size;
  return read_elements(expand(self, shape), axis, index, Negatives::kCountFromEnd);
}

/// The reverse of `gather`: writes each element of `src`, or one number, where `index` says along `dim`.
TORCHLET_OP("scatter_.src(Tensor(a!) self, $SCATTER) -> Tensor(a!)", method)
TORCHLET_OP("scatter_.value(Tensor(a!) self, $SCATTER_VALUE) -> Tensor(a!)", method)
Tensor scatter_(const Tensor& self, int64_t dim, const Tensor& index, const Operand& src,
                std::optional<std::string_view> reduce) {
  const Combine reduction = reduce == "add" ? Combine::kAdd : Combine::kMultiply;
  Scatter(self, dim, index, src).run(reduce ? reduction : Combine::kReplace);
  return self;
}

/// A copy, changed as by `scatter_`.
TORCHLET_OP("scatter.src(Tensor self, $SCATTER) -> Tensor", torch, method)
TORCHLET_OP("scatter.value(Tensor self, $SCATTER_VALUE) -> Tensor", torch, method)
Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Operand& src,
               std::optional<std::string_view> reduce) {
  return scatter_(clone(self, "contiguous_format"), dim, index, src, reduce);
}

/// Adds each element of `src` where `index` says along `dim`.
TORCHLET_OP("scatter_add_(Tensor(a!) self, int dim, Tensor index, Tensor src) -> Tensor(a!)", method)
Tensor scatter_add_(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return scatter_(self, dim, index, src, "add");
}

/// A copy, changed as by `scatter_add_`.
TORCHLET_OP("scatter_add(Tensor self, int dim, Tensor index, Tensor src) -> Tensor", torch, method)
Tensor scatter_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return scatter(self, dim, index, src, "add");
}

/// Reduces the elements of `src` that `index` sends to one place along `dim`, with or without what was there.
TORCHLET_OP("scatter_reduce.two(Tensor self, $REDUCE) -> Tensor", torch, method, method_)
Tensor scatter_reduce(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src, std::string_view reduce,
                      bool include_self) {
  Tensor result = clone(self, "contiguous_format");
  Scatter(result, dim, index, src).reduce(reduce, include_self);
  return result;
}

}  // namespace torchlet::ops
