// Ops that reduce dimensions to one value.
#include <algorithm>
#include <numeric>

#include "kernels/rows.h"
#include "ops/copy.gen.h"
#include "ops/layout.h"
#include "ops/reduction.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// A reduction seen as rows: each is the elements that make one result.
struct Rows {
  Rows(const Tensor& self, const Dims& dims, bool keepdim) {
    TORCHLET_CHECK(self.dtype() != DType::kInt8 && self.dtype() != DType::kComplex64, "does not support dtype {}",
                   self.dtype());
    const uint32_t reduced = dims.empty() ? ~0U : dim_mask(dims, self.dim());
    Dims order;
    Dims last;
    for (int dim = 0; dim < self.dim(); ++dim) {
      const bool is_reduced = has_dim(reduced, dim);
      (is_reduced ? last : order).push_back(dim);
      if (is_reduced) length *= static_cast<size_t>(self.shape()[dim]);
      if (!is_reduced || keepdim) shape.push_back(is_reduced ? 1 : self.shape()[dim]);
    }
    order.append(last);
    input = permute(self, order);
  }

  template <class In, class Out, class Function>
  Tensor reduce(Function function) const {
    const Dense<In> rows(input);
    Tensor result = Tensor::empty(shape, dtype_of<Out>());
    auto* values = result.template mutable_data<Out>();
    for (size_t row = 0; row < result.numel(); ++row) values[row] = function(rows.data() + (row * length));
    return result;
  }

  Tensor input;
  Dims shape;
  size_t length = 1;
};

// The first largest or smallest item; a NaN beats all.
template <class T>
int64_t find_extreme(const T* row, size_t length, bool largest) {
  size_t best = 0;
  for (size_t i = 1; i < length && row[best] == row[best]; ++i) {
    if (!(largest ? row[i] <= row[best] : row[i] >= row[best])) best = i;
  }
  return best;
}

template <class T>
TensorPair extremes_as(const Rows& rows, bool largest) {
  const Tensor indices = Tensor::empty(rows.shape, DType::kInt64);
  auto* index = indices.mutable_data<int64_t>();
  const Tensor values =
      rows.reduce<T, T>([&](const T* row) { return row[*index++ = find_extreme(row, rows.length, largest)]; });
  return {to(values, rows.input.dtype()), indices};
}

TensorPair extremes(const Tensor& self, std::optional<int64_t> dim, bool keepdim, bool largest) {
  const Rows rows(self, dim ? Dims{*dim} : Dims{}, keepdim);
  TORCHLET_CHECK(rows.length > 0, "cannot reduce an empty dimension, got shape {}", self.shape());
  return is_integral(self.dtype()) ? extremes_as<int64_t>(rows, largest) : extremes_as<float>(rows, largest);
}

}  // namespace

/// The sum over `dim`, or over everything. Integers and bools sum as int64.
TORCHLET_OP("sum.dim_IntList(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor",
            torch, method)
Tensor sum(const Tensor& self, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  const Rows rows(to(self, dtype), dim, keepdim);
  if (!is_integral(rows.input.dtype())) {
    return rows.reduce<float, float>([&](const float* row) { return kernels::sum_row(row, rows.length); });
  }
  const auto add_up = [&](const int64_t* row) { return std::accumulate(row, row + rows.length, uint64_t{0}); };
  return to(rows.reduce<int64_t, int64_t>(add_up), dtype);
}

/// The mean over `dim`, or over everything.
TORCHLET_OP("mean.dim(Tensor self, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor", torch,
            method)
Tensor mean(const Tensor& self, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  const Rows rows(to(self, dtype), dim, keepdim);
  check_dtype(rows.input, DType::kFloat32, "input");
  return rows.reduce<float, float>([&](const float* row) { return kernels::sum_row(row, rows.length) / rows.length; });
}

/// The largest element.
TORCHLET_OP("max(Tensor self) -> Tensor", torch, method)
Tensor max(const Tensor& self) { return std::get<0>(extremes(self, std::nullopt, false, true)); }

/// The largest elements along `dim`, and their indices.
TORCHLET_OP("max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)", torch, method)
TensorPair max(const Tensor& self, int64_t dim, bool keepdim) { return extremes(self, dim, keepdim, true); }

/// The smallest element.
TORCHLET_OP("min(Tensor self) -> Tensor", torch, method)
Tensor min(const Tensor& self) { return std::get<0>(extremes(self, std::nullopt, false, false)); }

/// The smallest elements along `dim`, and their indices.
TORCHLET_OP("min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)", torch, method)
TensorPair min(const Tensor& self, int64_t dim, bool keepdim) { return extremes(self, dim, keepdim, false); }

/// The index of the first largest element along `dim`, or in the flattened tensor.
TORCHLET_OP("argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor", torch, method)
Tensor argmax(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return std::get<1>(extremes(self, dim, keepdim, true));
}

/// The index of the first smallest element along `dim`, or in the flattened tensor.
TORCHLET_OP("argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor", torch, method)
Tensor argmin(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return std::get<1>(extremes(self, dim, keepdim, false));
}

}  // namespace torchlet::ops
