#pragma once

#include "nn/flatten.gen.h"
#include "ops/view.gen.h"

namespace torchlet::nn {

/// Joins the dimensions from `start_dim` to `end_dim` into one.
class Flatten : public Layer {
  TORCHLET_LAYER(Flatten, "int start_dim=1, int end_dim=-1");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::flatten(input, options_.start_dim(), options_.end_dim()); }
};

/// Splits one dimension into several. One size may be -1.
class Unflatten : public Layer {
  TORCHLET_LAYER(Unflatten, "int dim, int[] unflattened_size:sizes");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::unflatten(input, options_.dim(), options_.sizes()); }
};

}  // namespace torchlet::nn
