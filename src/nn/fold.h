#pragma once

#include "nn/fold.gen.h"
#include "ops/fold.gen.h"

namespace torchlet::nn {

TORCHLET_FRAGMENT(WINDOW, "int|int[] kernel_size, int|int[] dilation=1, int|int[] padding=0, int|int[] stride=1")

/// The patches under a sliding window: [batch, channels, height, width] gives [batch, channels × taps, windows].
class Unfold : public Layer {
  TORCHLET_LAYER(Unfold, "$WINDOW");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::im2col(input, options_.kernel_size().to_dims(), options_.dilation().to_dims(),
                       options_.padding().to_dims(), options_.stride().to_dims());
  }
};

/// Puts patches [batch, channels × taps, windows] where `Unfold` takes them from, adding those that overlap.
class Fold : public Layer {
  TORCHLET_LAYER(Fold, "int|int[] output_size, $WINDOW");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::col2im(input, options_.output_size().to_dims(), options_.kernel_size().to_dims(),
                       options_.dilation().to_dims(), options_.padding().to_dims(), options_.stride().to_dims());
  }
};

}  // namespace torchlet::nn
