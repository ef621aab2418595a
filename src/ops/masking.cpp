// Finding, reading and writing the elements where a mask is true.
#include "ops/comparison.gen.h"
#include "ops/copy.gen.h"
#include "ops/layout.h"
#include "ops/masking.gen.h"
#include "ops/selection.h"
#include "ops/splitting.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {

/// The row-major positions of the elements that are not zero.
TORCHLET_OP("true_positions(Tensor self) -> Tensor")
Tensor true_positions(const Tensor& self) {
  const Dense<bool> dense(self);
  const bool* flags = dense.data();
  const auto total = static_cast<size_t>(self.numel());
  size_t count = 0;
  for (size_t at = 0; at < total; ++at) count += flags[at] ? 1 : 0;

  // Each position is written and then kept or overwritten, since a branch on a mask cannot be predicted.
  Tensor result = Tensor::empty({count}, DType::kInt64);
  auto* next = result.mutable_data<int64_t>();
  const int64_t* end = next + count;
  for (size_t at = 0; next != end; ++at) {
    *next = at;
    next += flags[at] ? 1 : 0;
  }
  return result;
}

/// The coordinates of the elements that are not zero, as [count, dimensions].
TORCHLET_OP("nonzero(Tensor self) -> Tensor", torch, method)
TORCHLET_OP("argwhere(Tensor self) -> Tensor", torch, method)
Tensor nonzero(const Tensor& self) {
  const Tensor positions = true_positions(self);
  const int rank = self.dim();
  if (rank == 1) return unsqueeze(positions, 1);

  Tensor result = Tensor::empty({positions.numel(), rank}, DType::kInt64);
  if (rank == 0) return result;
  const Dims& shape = self.shape();
  auto* coordinates = result.mutable_data<int64_t>();
  for (const int64_t position : std::span(positions.data<int64_t>(), static_cast<size_t>(positions.numel()))) {
    auto rest = static_cast<uint32_t>(position);
    for (int axis = rank - 1; axis > 0; --axis) {
      const auto size = static_cast<uint32_t>(shape[axis]);
      coordinates[axis] = rest % size;
      rest /= size;
    }
    coordinates[0] = rest;
    coordinates += rank;
  }
  return result;
}

/// The coordinates of the elements that are not zero, as one tensor for each dimension.
TORCHLET_OP("where(Tensor condition) -> Tensor[]", torch)
TORCHLET_OP("nonzero_numpy(Tensor self:condition) -> Tensor[]", aten)
Tensors nonzero_coordinates(const Tensor& condition) {
  return unbind(nonzero(condition.dim() == 0 ? unsqueeze(condition, 0) : condition), 1);
}

/// With `as_tuple`, the coordinates of the elements that are not zero, as one tensor for each dimension.
TORCHLET_OP("nonzero(Tensor self, *, bool as_tuple=False) -> Tensor[]", torch, method)
Value nonzero_in_either_form(const Tensor& self, bool as_tuple) {
  return as_tuple ? Value(nonzero_coordinates(self)) : Value(nonzero(self));
}

/// The elements where `mask` is true, in one dimension. The two broadcast.
TORCHLET_OP("masked_select(Tensor self, Tensor mask) -> Tensor", torch, method)
Tensor masked_select(const Tensor& self, const Tensor& mask) {
  check_dtype(mask, DType::kBool, "mask");
  const Tensors both = broadcast_tensors({self, mask});
  return read_slices({flatten(both[0]), {0}, {true_positions(both[1])}}, Negatives::kRefused);
}

/// Puts `value` where `mask` is true.
TORCHLET_OP("masked_fill.Scalar(Tensor self, Tensor mask, Tensor value) -> Tensor", torch, method, method_)
Tensor masked_fill(const Tensor& self, const Tensor& mask, const Operand& value) {
  check_dtype(mask, DType::kBool, "mask");
  check_fill_value(value.tensor, self.dtype());
  return contiguous(where(mask, fill_(Tensor::empty({}, self.dtype()), value), self));
}

/// A copy in which the elements where `mask` is true are those of `source`, taken in order.
TORCHLET_OP("masked_scatter(Tensor self, Tensor mask, Tensor source) -> Tensor", torch, method, method_)
Tensor masked_scatter(const Tensor& self, const Tensor& mask, const Tensor& source) {
  check_dtype(mask, DType::kBool, "mask");
  check_dtype(source, self.dtype(), "source");
  const Tensors both = broadcast_tensors({self, mask});
  const Tensor positions = true_positions(both[1]);
  TORCHLET_CHECK(positions.numel() <= source.numel(),
                 "source must have an element for each of the {} that mask picks, got shape {}", positions.numel(),
                 source.shape());

  Tensor result = clone(both[0], "contiguous_format");
  write_slices({flatten(result), {0}, {positions}}, Negatives::kRefused,
               narrow(flatten(source), 0, 0, positions.numel()));
  return result;
}

}  // namespace torchlet::ops
