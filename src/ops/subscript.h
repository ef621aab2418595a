// Python's `x[...]`, as far as it can be resolved without moving elements.
#pragma once

#include "ops/op.h"

namespace torchlet::ops {

/// A view, and int64 tensors that pick positions along some of its dimensions.
struct Subscript {
  Tensor view;
  /// The dimensions picked from, in order, and the tensor for each.
  Dims dims;
  Tensors indices;
};

/// Applies integers, slices such as `'1:-1'`, `None` and `'...'`, and turns arrays and masks into index tensors.
Subscript resolve_subscript(const Tensor& self, ValueList items);

}  // namespace torchlet::ops
