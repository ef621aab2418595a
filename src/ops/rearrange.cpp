// Copies that reverse, rotate or repeat elements.
#include <algorithm>

#include "ops/axis.h"
#include "ops/copy.gen.h"
#include "ops/indexing.gen.h"
#include "ops/layout.h"
#include "ops/rearrange.gen.h"
#include "ops/selection.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

Tensor roll_one(const Tensor& self, int64_t shift, int64_t dim) {
  const int64_t size = self.size(dim);
  Tensor result = empty_stored_like(self, self.shape(), self.dtype());
  if (size == 0) return result;
  const int64_t wrapped = ((shift % size) + size) % size;
  copy_(narrow(result, dim, 0, wrapped), narrow(self, dim, size - wrapped, wrapped));
  copy_(narrow(result, dim, wrapped, size - wrapped), narrow(self, dim, 0, size - wrapped));
  return result;
}

void check_output_size(std::optional<int64_t> output_size, int64_t total) {
  TORCHLET_CHECK(output_size.value_or(total) == total, "output_size must be the total of the repeats, {}, got {}",
                 total, *output_size);
}

}  // namespace

/// A copy with the order of the elements reversed along each of `dims`.
TORCHLET_OP("flip(Tensor self, int[] dims) -> Tensor", torch, method)
Tensor flip(const Tensor& self, const Dims& dims) {
  const uint32_t flipped = dim_mask(dims, self.dim());
  Tensor result = empty_for({self}, self.shape(), self.dtype());
  if (result.numel() == 0) return result;

  Located source = locate(self);
  for (int axis = 0; axis < self.dim(); ++axis) {
    if (!has_dim(flipped, axis)) continue;
    source.data += (self.shape()[axis] - 1) * source.strides[axis] * element_size(self.dtype());
    source.strides[axis] = -source.strides[axis];
  }
  kernels::copy(self.shape(), source, locate_for_writing(result));
  return result;
}

/// Shifts elements along each of `dims`, or along all of them in order, bringing those that fall off to the front.
TORCHLET_OP("roll(Tensor self, SymInt[1] shifts, int[1] dims=[]) -> Tensor", torch, method)
Tensor roll(const Tensor& self, const Dims& shifts, const Dims& dims) {
  TORCHLET_CHECK(shifts.size() == std::max(dims.size(), 1), "there must be one shift for each of dims, got {} and {}",
                 shifts, dims);
  if (dims.empty()) return view(roll_one(flatten(self), shifts[0], 0), self.shape());
  Tensor result = self;
  for (int index = 0; index < dims.size(); ++index) result = roll_one(result, shifts[index], dims[index]);
  return result;
}

/// Copies of the whole tensor, so many along each dimension. More counts than dimensions add leading ones.
TORCHLET_OP("repeat(Tensor self, SymInt[] repeats) -> Tensor", method)
Tensor repeat(const Tensor& self, const Dims& repeats) {
  const int added = repeats.size() - self.dim();
  TORCHLET_CHECK(added >= 0 && std::ranges::all_of(repeats, [](int64_t count) { return count >= 0; }),
                 "repeats must have a count, not negative, for each dimension of shape {}, got {}", self.shape(),
                 repeats);
  Dims own = Dims::filled(added, 1);
  own.append(self.shape());
  Dims shape = own;
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = Dims{own[axis], repeats[axis]}.product();
  Tensor result = Tensor::empty(shape, self.dtype());
  if (result.numel() == 0) return result;

  // Each dimension of the result is a loop over the copies around a loop over one copy.
  Located source = locate(result.numel() > 2 * self.numel() ? contiguous(self) : self, own);
  Located destination = locate_for_writing(result);
  Dims loops;
  Dims source_strides;
  Dims destination_strides;
  const auto add_loop = [&](int64_t count, int64_t source_stride, int64_t destination_stride) {
    if (count == 1) return;
    loops.push_back(count);
    source_strides.push_back(source_stride);
    destination_strides.push_back(destination_stride);
  };
  for (int axis = 0; axis < shape.size(); ++axis) {
    add_loop(repeats[axis], 0, destination.strides[axis] * own[axis]);
    add_loop(own[axis], source.strides[axis], destination.strides[axis]);
  }
  source.strides = source_strides;
  destination.strides = destination_strides;
  kernels::copy(loops, source, destination);
  return result;
}

/// `repeat`, with a count of 1 for the leading dimensions that `dims` leaves out.
TORCHLET_OP("tile(Tensor self, SymInt[] dims) -> Tensor", torch, method)
Tensor tile(const Tensor& self, const Dims& dims) {
  Dims repeats = Dims::filled(std::max(self.dim() - dims.size(), 0), 1);
  repeats.append(dims);
  return repeat(self, repeats);
}

/// Repeats each slice along `dim`, or each element, next to itself: all equally, or each by its own count.
TORCHLET_OP(
    "repeat_interleave(Tensor self, Tensor|SymInt repeats, int? dim=None, *, SymInt? output_size=None) -> Tensor",
    torch, method)
Tensor repeat_interleave(const Tensor& self, const Value& repeats, std::optional<int64_t> dim,
                         std::optional<int64_t> output_size) {
  if (!dim) return repeat_interleave(flatten(self), repeats, 0, output_size);
  const int axis = existing_dim(self, *dim);
  const int64_t size = self.shape()[axis];
  if (repeats.is_tensor()) {
    const Tensor counts = repeats.to_tensor();
    TORCHLET_CHECK(counts.dim() <= 1 && (counts.numel() == 1 || counts.numel() == size),
                   "repeats must have one count, or one for each of the {} slices, got shape {}", size, counts.shape());
    return index_select(self, axis, repeated_positions(expand(counts, {size}), output_size));
  }

  TORCHLET_CHECK(repeats.to_int() >= 0, "repeats must not be negative, got {}", repeats.to_int());
  Dims shape = self.shape();
  shape.insert(axis + 1, repeats.to_int());
  check_output_size(output_size, Dims{size, repeats.to_int()}.product());
  return flatten(clone(expand(unsqueeze(self, axis + 1), shape), "contiguous_format"), axis, axis + 1);
}

/// Each position of `repeats`, as many times as the count there.
TORCHLET_OP("repeat_interleave.Tensor(Tensor repeats, *, SymInt? output_size=None) -> Tensor", torch)
Tensor repeated_positions(const Tensor& repeats, std::optional<int64_t> output_size) {
  check_index_dtype(repeats, "repeats");
  TORCHLET_CHECK(repeats.dim() == 1, "repeats must have one dimension, got shape {}", repeats.shape());
  const Dense<int64_t> counts(repeats);
  int64_t total = 0;
  for (int64_t position = 0; position < repeats.numel(); ++position) {
    TORCHLET_CHECK(counts[position] >= 0, "repeats must not be negative, got {}", counts[position]);
    Buffer::check_size(counts[position]);
    total += counts[position];
  }
  check_output_size(output_size, total);

  const Tensor result = Tensor::empty({total}, DType::kInt64);
  auto* next = result.mutable_data<int64_t>();
  for (int64_t position = 0; position < repeats.numel(); ++position)
    next = std::fill_n(next, counts[position], position);
  return to(result, repeats.dtype());
}

}  // namespace torchlet::ops
