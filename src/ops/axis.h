// The arithmetic of picking from one dimension, which the view ops and subscripts share.
#pragma once

#include <algorithm>
#include <optional>

#include "tensor/tensor.h"

namespace torchlet::ops {

/// As `wrap_dim`, for ops that a scalar cannot take.
inline int existing_dim(const Tensor& self, int64_t dim) {
  TORCHLET_CHECK(self.dim() > 0, "needs a tensor with at least one dimension, got a scalar");
  return wrap_dim(dim, self.dim());
}

/// How many elements into `self` position `index` of `axis` lies. A negative one counts from the end.
inline int64_t offset_of_position(const Tensor& self, int axis, int64_t index) {
  const int64_t size = self.shape()[axis];
  if (index < -size || index >= size) {
    fail<ErrorKind::kRange>("index {} is out of range for dimension {} of shape {}", index, axis, self.shape());
  }
  return (index < 0 ? index + size : index) * self.strides()[axis];
}

/// Python's `start:end:step`.
struct Slice {
  std::optional<int64_t> start;
  std::optional<int64_t> end;
  int64_t step = 1;

  /// Narrows a dimension's size and stride, and gives the offset of its new first element.
  int64_t apply(int64_t& size, int64_t& stride) const {
    TORCHLET_CHECK(step > 0, "a slice's step must be positive, got {}", step);
    const auto clip = [size](int64_t bound) { return std::clamp<int64_t>(bound < 0 ? bound + size : bound, 0, size); };
    const int64_t first = clip(start.value_or(0));
    const int64_t span = clip(end.value_or(size)) - first;
    const int64_t offset = first * stride;

    // A step past the end picks one element whatever it is, and could overflow the stride.
    stride *= std::min(step, std::max<int64_t>(size, 1));
    size = span > 0 ? ((span - 1) / step) + 1 : 0;
    return offset;
  }
};

}  // namespace torchlet::ops
