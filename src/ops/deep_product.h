// One long chain of float additions drifts out of tolerance, so a very deep product is the sum of its halves.
#pragma once

#include "tensor/tensor.h"

namespace torchlet::ops {

inline constexpr int64_t kMostDepth = 8192;

/// True if sums of `depth` products with `weight` are to be split. Those of integers are exact at any depth.
bool is_too_deep(int64_t depth, const Tensor& weight);

/// A view of one half along `dim`. Of an odd size, the second is the longer.
Tensor half_of(const Tensor& tensor, int64_t dim, bool is_second);

}  // namespace torchlet::ops
