// Reads and writes the elements that index tensors pick. Every index is checked before anything is written.
#pragma once

#include "kernels/gather.h"
#include "ops/subscript.h"

namespace torchlet::ops {

using kernels::Combine;

enum class Negatives : uint8_t { kCountFromEnd, kRefused };

/// Slices of a view, one for each position of the indices. Their broadcast shape replaces the dimensions that they
/// index if those are adjacent, and otherwise comes first.
Tensor read_slices(const Subscript& subscript, Negatives negatives);
/// `values` broadcasts to the shape that `read_slices` gives, and is converted.
void write_slices(const Subscript& subscript, Negatives negatives, const Tensor& values,
                  Combine combine = Combine::kReplace);

/// For each position of `index`, the element of `self` that is there but for `axis`, where it is at the index.
/// The two have the same rank, and `index` is no larger in the other dimensions.
Tensor read_elements(const Tensor& self, int axis, const Tensor& index, Negatives negatives);
/// `values` broadcasts to the shape of `index`, and is converted.
void write_elements(const Tensor& self, int axis, const Tensor& index, const Tensor& values, Combine combine);

/// Throws unless `index` is int64 or int32. `name` is the argument's.
void check_index_dtype(const Tensor& index, const char* name);

/// A tensor as it is, and a number as a scalar of `dtype`.
Tensor to_values(const Operand& values, DType dtype);

/// Throws if `value` is a tensor of one element, which PyTorch reads as a number, and `dtype` cannot hold that.
void check_fill_value(const Tensor& value, DType dtype);

}  // namespace torchlet::ops
