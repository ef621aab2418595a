// Sorting, picking by rank, and searching what is sorted.
#include <limits>

#include "kernels/sort.h"
#include "ops/comparison.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/elementwise.h"
#include "ops/lines.h"
#include "ops/logic.gen.h"
#include "ops/reduction.gen.h"
#include "ops/reduction.h"
#include "ops/sorting.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

int64_t length_along(const Tensor& self, int64_t dim) { return reduced_count(self, reduced_dims(self, {dim})); }

TensorPair first_in_order(const Tensor& self, int64_t count, int64_t dim, bool descending,
                          DType dtype = DType::kFloat32) {
  const DType exact = kernel_dtype(self.dtype());
  if (count == 1) {
    // Unlike `min`, an ascending order puts NaN last.
    TensorPair best = descending ? max(self, dim, true) : min(self, dim, true);
    if (descending || holds_everywhere(eq(std::get<0>(best), std::get<0>(best)))) return best;
  }

  const Lines lines(self, reduced_dims(self, {dim}), dtype);
  const bool is_column = lines.axis().inner > 1 && !transpose(self, dim, -1).is_contiguous();
  if (is_column && !kernels::sorts_side_by_side(lines.axis(), static_cast<size_t>(count))) {
    const auto [values, indices] = first_in_order(contiguous(transpose(self, dim, -1)), count, -1, descending, dtype);
    return {contiguous(transpose(values, dim, -1)), contiguous(transpose(indices, dim, -1))};
  }

  const Lines::Output values = lines.output(count, lines.dtype());
  const Lines::Output indices = lines.output(count, DType::kInt64);
  const auto kept = static_cast<size_t>(self.dim() == 0 ? 1 : count);
  if (lines.dtype() == DType::kInt64) {
    kernels::sort_lines(lines.axis(), kept, descending, lines.data<int64_t>(), values.as<int64_t>(),
                        indices.as<int64_t>());
  } else {
    kernels::sort_lines(lines.axis(), kept, descending, lines.data<float>(), values.as<float>(), indices.as<int64_t>());
    if (!floats_sufficed(self, values.tensor)) return first_in_order(self, count, dim, descending, exact);
  }
  return {to(values.finish(), self.dtype()), indices.finish()};
}

// Gives each of `values` its place in the matching row of `sorted`, whose rows `sorter` puts in order if there is one.
template <class T>
Tensor find_places(const Tensor& sorted, const Tensor& values, bool right, const Tensor& sorter) {
  const Dense<T> rows(sorted);
  const Dense<T> wanted(values);
  const Dense<int64_t> order(sorter);
  const auto length = static_cast<size_t>(sorted.size(-1));
  const auto count = static_cast<size_t>(values.numel());
  const size_t per_row = sorted.dim() == 1 ? count : static_cast<size_t>(values.size(-1));

  Tensor result = Tensor::empty(values.shape(), DType::kInt64);
  auto* places = result.mutable_data<int64_t>();
  for (size_t i = 0; i < count; ++i) {
    const size_t row = i / per_row * length;
    size_t low = 0;
    for (size_t high = length; low < high;) {
      const size_t middle = (low + high) / 2;
      const T found = rows[row + (order.data() == nullptr ? middle : order[row + middle])];
      const bool is_past = right ? found > wanted[i] : found >= wanted[i];
      low = is_past ? low : middle + 1;
      high = is_past ? middle : high;
    }
    places[i] = low;
  }
  return result;
}

}  // namespace

/// The elements in order along `dim`, and where they were. Equal ones always keep their order; NaN is the largest.
TORCHLET_OP(
    "sort.stable(Tensor self, *, bool? stable=None, int dim=-1, bool descending=False) -> (Tensor values, Tensor "
    "indices)",
    torch, method)
TORCHLET_OP("sort(Tensor self, int dim=-1, bool descending=False) -> (Tensor values, Tensor indices)", torch, method)
TensorPair sort(const Tensor& self, int64_t dim, bool descending, std::optional<bool> /*stable*/) {
  return first_in_order(self, length_along(self, dim), dim, descending);
}

/// The indices that `sort` gives.
TORCHLET_OP("argsort.stable(Tensor self, *, bool stable=False, int dim=-1, bool descending=False) -> Tensor", torch,
            method)
TORCHLET_OP("argsort(Tensor self, int dim=-1, bool descending=False) -> Tensor", torch, method)
Tensor argsort(const Tensor& self, int64_t dim, bool descending, bool stable) {
  return std::get<1>(sort(self, dim, descending, stable));
}

/// The `k` largest or smallest elements along `dim`, and their indices. They are always in order.
TORCHLET_OP(
    "topk(Tensor self, SymInt k, int dim=-1, bool largest=True, bool sorted=True) -> (Tensor values, Tensor indices)",
    torch, method)
TensorPair topk(const Tensor& self, int64_t k, int64_t dim, bool largest, bool /*sorted*/) {
  TORCHLET_CHECK(k >= 0 && k <= length_along(self, dim), "k must be from 0 to {}, got {}", length_along(self, dim), k);
  return first_in_order(self, k, dim, largest);
}

/// The k-th smallest elements along `dim`, counting from 1, and their indices.
TORCHLET_OP("kthvalue(Tensor self, SymInt k, int dim=-1, bool keepdim=False) -> (Tensor values, Tensor indices)", torch,
            method)
TensorPair kthvalue(const Tensor& self, int64_t k, int64_t dim, bool keepdim) {
  TORCHLET_CHECK(k >= 1 && k <= length_along(self, dim), "k must be from 1 to {}, got {}", length_along(self, dim), k);
  const auto last = [&](const Tensor& sorted) {
    const Tensor kept = self.dim() == 0 ? sorted : clone(narrow(sorted, dim, k - 1, 1), "contiguous_format");
    return drop_dims_unless(keepdim, kept, reduced_dims(self, {dim}));
  };
  const auto [values, indices] = first_in_order(self, k, dim, false);
  return {last(values), last(indices)};
}

/// The middle elements along `dim`, and their indices: the lower of two, or NaN if there is one.
TORCHLET_OP("median.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)", torch, method)
TensorPair median(const Tensor& self, int64_t dim, bool keepdim) {
  const auto [largest, largest_index] = max(self, dim, keepdim);
  const auto [middle, middle_index] = kthvalue(self, (length_along(self, dim) + 1) / 2, dim, keepdim);
  const Tensor has_nan = isnan(largest);
  return {where(has_nan, largest, middle), where(has_nan, largest_index, middle_index)};
}

/// The middle element: the lower of two, or NaN if there is one or the tensor is empty.
TORCHLET_OP("median(Tensor self) -> Tensor", torch, method)
Tensor median(const Tensor& self) {
  if (self.numel() == 0) return to(scalar_tensor(std::numeric_limits<double>::quiet_NaN()), self.dtype());
  return std::get<0>(median(flatten(self), 0));
}

/// Where each value would go to keep the last dimension of `sorted_sequence` in order: before its equals, or after.
TORCHLET_OP(
    "searchsorted.Tensor(Tensor sorted_sequence, Tensor self, *, bool out_int32=False, bool right=False, "
    "str{left|right}? side=None, Tensor? sorter=None) -> Tensor",
    torch)
Tensor searchsorted(const Tensor& sorted_sequence, const Operand& self, bool out_int32, bool right,
                    std::optional<std::string_view> side, const Tensor& sorter) {
  TORCHLET_CHECK(side != "left" || !right, "side is 'left' but right is true");
  const std::array<Operand, 2> operands = {sorted_sequence, self};
  const DType promoted = promoted_dtype(operands);
  const DType dtype = kernel_dtype(promoted);
  const Tensor values = to(self.tensor.defined() ? self.tensor : scalar_tensor(self.number, dtype), promoted);
  const int rank = sorted_sequence.dim();
  TORCHLET_CHECK(
      rank == 1 || (rank > 1 && rank == values.dim() &&
                    sorted_sequence.shape().slice(0, rank - 1) == values.shape().slice(0, rank - 1)),
      "sorted_sequence must be a vector, or match the input in all but the last dimension, got shapes {} and {}",
      sorted_sequence.shape(), values.shape());
  if (sorter.defined()) {
    check_dtype(sorter, DType::kInt64, "sorter");
    check_shape(sorter, sorted_sequence.shape(), "sorter");
    TORCHLET_CHECK(lies_within(sorter, 0, sorter.size(-1) - 1), "sorter must hold indices below {}", sorter.size(-1));
  }

  const auto find = dtype == DType::kInt64 ? find_places<int64_t> : find_places<float>;
  return to(find(sorted_sequence, values, right || side == "right", sorter), out_int32 ? DType::kInt32 : DType::kInt64);
}

/// Which of the buckets between the sorted `boundaries` each value falls in.
TORCHLET_OP("bucketize.Tensor(Tensor self, Tensor boundaries, *, bool out_int32=False, bool right=False) -> Tensor",
            torch)
Tensor bucketize(const Operand& self, const Tensor& boundaries, bool out_int32, bool right) {
  TORCHLET_CHECK(boundaries.dim() == 1, "boundaries must be a vector, got shape {}", boundaries.shape());
  return searchsorted(boundaries, self, out_int32, right);
}

}  // namespace torchlet::ops
