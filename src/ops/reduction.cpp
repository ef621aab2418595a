// Ops that fold dimensions into one value.
#include "ops/reduction.h"

#include "kernels/reduce.h"
#include "ops/arithmetic.gen.h"
#include "ops/clamping.gen.h"
#include "ops/comparison.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/lines.h"
#include "ops/logic.gen.h"
#include "ops/reduction.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using kernels::Fold;

Lines::Output fold_lines(Fold fold, const Lines& lines) {
  Lines::Output output = lines.output(1, lines.dtype());
  kernels::Axis axis = lines.axis();
  if (lines.dtype() == DType::kComplex64) axis.inner *= 2;
  if (lines.dtype() == DType::kInt64) {
    kernels::reduce(fold, axis, lines.data<int64_t>(), output.as<int64_t>());
  } else {
    kernels::reduce(fold, axis, lines.data<float>(), output.as<float>());
  }
  return output;
}

Tensor total(Fold fold, const Tensor& self, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  const Tensor input = to(self, dtype);
  const bool sums_complex = fold == Fold::kSum && input.dtype() == DType::kComplex64;
  const DType computed = sums_complex ? input.dtype() : kernel_dtype(input.dtype());
  return to(reduce(fold, input, reduced_dims(self, dim), keepdim, computed), dtype);
}

void check_has_elements(const Tensor& self, uint32_t dims) {
  TORCHLET_CHECK(reduced_count(self, dims) > 0, "cannot reduce an empty dimension, got shape {}", self.shape());
}

Tensor extreme(Fold fold, const Tensor& self, const Dims& dim, bool keepdim) {
  const uint32_t dims = reduced_dims(self, dim);
  check_has_elements(self, dims);
  const DType exact = kernel_dtype(self.dtype());
  const Tensor found = reduce(fold, self, dims, keepdim);
  return to(floats_sufficed(self, found) ? found : reduce(fold, self, dims, keepdim, exact), self.dtype());
}

// The values are in the dtype that they were compared in.
TensorPair extreme_and_index(Fold fold, const Tensor& self, int64_t dim, bool keepdim, DType dtype = DType::kFloat32) {
  const DType exact = kernel_dtype(self.dtype());
  const uint32_t dims = reduced_dims(self, {dim});
  check_has_elements(self, dims);
  const Lines lines(self, dims, dtype);
  const Lines::Output values = fold_lines(fold, lines);
  if (dtype != exact && !floats_sufficed(self, values.tensor))
    return extreme_and_index(fold, self, dim, keepdim, exact);

  const Lines::Output indices = lines.output(1, DType::kInt64);
  if (lines.dtype() == DType::kInt64) {
    kernels::find_first(lines.axis(), lines.data<int64_t>(), values.as<int64_t>(), indices.as<int64_t>());
  } else {
    kernels::find_first(lines.axis(), lines.data<float>(), values.as<float>(), indices.as<int64_t>());
  }
  return {drop_dims_unless(keepdim, values.finish(), dims), drop_dims_unless(keepdim, indices.finish(), dims)};
}

TensorPair in_dtype_of(const Tensor& self, const TensorPair& found) {
  return {to(std::get<0>(found), self.dtype()), std::get<1>(found)};
}

Tensor index_of_extreme(Fold fold, const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  check_numeric(self.dtype());
  if (dim) return std::get<1>(extreme_and_index(fold, self, *dim, keepdim));
  return view(index_of_extreme(fold, flatten(self), 0, false), Dims::filled(keepdim ? self.dim() : 0, 1));
}

// Here alone, an empty `dim` names no dimension. PyTorch answers in uint8 for that dtype.
Tensor test_elements(bool needs_all, const Tensor& self, const std::optional<Dims>& dim, bool keepdim) {
  const uint32_t dims = dim ? dim_mask(*dim, self.dim()) : reduced_dims(self, {});
  const Tensor folded = reduce(needs_all ? Fold::kProduct : Fold::kSum, truths(self), dims, keepdim, DType::kFloat32);
  return to(to_bool(folded), self.dtype() == DType::kUInt8 ? DType::kUInt8 : DType::kBool);
}

}  // namespace

bool floats_sufficed(const Tensor& self, const Tensor& chosen) {
  // Rounding keeps the order, and no other integer rounds to one this small.
  constexpr int kLargestExact = (1 << 24) - 1;
  const bool may_round = self.dtype() == DType::kInt32 || self.dtype() == DType::kInt64;
  return !may_round || lies_within(chosen, -kLargestExact, kLargestExact);
}

Tensor reduce(Fold fold, const Tensor& self, uint32_t dims, bool keepdim, DType dtype) {
  // Each pass folds one run of dimensions that are neighbours in memory.
  Tensor result = self;
  for (uint32_t left = dims;; fold = kernels::fold_of_parts(fold)) {
    const Lines lines(result, left, dtype);
    result = fold_lines(fold, lines).tensor;
    left &= ~lines.dims();
    if (left == 0) return drop_dims_unless(keepdim, contiguous(result), dims);
  }
}

/// The sum over `dim`, or over everything. Integers and bools sum as int64.
TORCHLET_OP("sum.dim_IntList(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
            torch, method)
Tensor sum(const Tensor& self, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  return total(Fold::kSum, self, dim, keepdim, dtype);
}

/// The mean over `dim`, or over everything.
TORCHLET_OP("mean.dim(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor", torch,
            method)
Tensor mean(const Tensor& self, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  const DType wanted = dtype.value_or(self.dtype());
  TORCHLET_CHECK(!is_integral(wanted), "needs a float32 or complex64 input or dtype, got {}", wanted);
  return div(sum(self, dim, keepdim, dtype), reduced_count(self, reduced_dims(self, dim)));
}

/// The product over `dim`, or over everything. Integers and bools multiply as int64.
TORCHLET_OP("prod.dim_int(Tensor self, int? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor", torch,
            method)
Tensor prod(const Tensor& self, std::optional<int64_t> dim, bool keepdim, std::optional<DType> dtype) {
  return total(Fold::kProduct, self, dim ? Dims{*dim} : Dims{}, keepdim, dtype);
}

/// The largest elements over `dim`, or over everything.
TORCHLET_OP("amax(Tensor self, int[1]? dim=[], bool keepdim=False) -> Tensor", torch, method)
/// The largest element.
TORCHLET_OP("max(Tensor self) -> Tensor", torch, method)
Tensor amax(const Tensor& self, const Dims& dim, bool keepdim) { return extreme(Fold::kLargest, self, dim, keepdim); }

/// The smallest elements over `dim`, or over everything.
TORCHLET_OP("amin(Tensor self, int[1]? dim=[], bool keepdim=False) -> Tensor", torch, method)
/// The smallest element.
TORCHLET_OP("min(Tensor self) -> Tensor", torch, method)
Tensor amin(const Tensor& self, const Dims& dim, bool keepdim) { return extreme(Fold::kSmallest, self, dim, keepdim); }

/// The smallest and the largest elements along `dim`, or over everything.
TORCHLET_OP("aminmax(Tensor self, *, int? dim=None, bool keepdim=False) -> (Tensor min, Tensor max)", torch, method)
TensorPair aminmax(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  const Dims dims = dim ? Dims{*dim} : Dims{};
  return {amin(self, dims, keepdim), amax(self, dims, keepdim)};
}

/// The largest elements along `dim`, and their indices.
TORCHLET_OP("max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)", torch, method)
TensorPair max(const Tensor& self, int64_t dim, bool keepdim) {
  return in_dtype_of(self, extreme_and_index(Fold::kLargest, self, dim, keepdim));
}

/// The smallest elements along `dim`, and their indices.
TORCHLET_OP("min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)", torch, method)
TensorPair min(const Tensor& self, int64_t dim, bool keepdim) {
  return in_dtype_of(self, extreme_and_index(Fold::kSmallest, self, dim, keepdim));
}

/// The larger of each pair, as `maximum`.
TORCHLET_OP("max.other(Tensor self, Tensor other) -> Tensor", torch, method)
Tensor max(const Tensor& self, const Tensor& other) { return maximum(self, other); }

/// The smaller of each pair, as `minimum`.
TORCHLET_OP("min.other(Tensor self, Tensor other) -> Tensor", torch, method)
Tensor min(const Tensor& self, const Tensor& other) { return minimum(self, other); }

/// The index of the first largest element along `dim`, or in the flattened tensor.
TORCHLET_OP("argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor", torch, method)
Tensor argmax(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return index_of_extreme(Fold::kLargest, self, dim, keepdim);
}

/// The index of the first smallest element along `dim`, or in the flattened tensor.
TORCHLET_OP("argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor", torch, method)
Tensor argmin(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return index_of_extreme(Fold::kSmallest, self, dim, keepdim);
}

/// Whether any element is non-zero, over `dim` or over everything.
TORCHLET_OP("any.dims(Tensor self, int[1]? dim=None, bool keepdim=False) -> Tensor", torch, method)
Tensor any(const Tensor& self, const std::optional<Dims>& dim, bool keepdim) {
  return test_elements(false, self, dim, keepdim);
}

/// Whether every element is non-zero, over `dim` or over everything.
TORCHLET_OP("all.dims(Tensor self, int[1]? dim=None, bool keepdim=False) -> Tensor", torch, method)
Tensor all(const Tensor& self, const std::optional<Dims>& dim, bool keepdim) {
  return test_elements(true, self, dim, keepdim);
}

/// How many elements are non-zero, over `dim` or over everything.
TORCHLET_OP("count_nonzero(Tensor self, int[1]? dim=None) -> Tensor", torch, method)
Tensor count_nonzero(const Tensor& self, const Dims& dim) { return sum(truths(self), dim); }

}  // namespace torchlet::ops
