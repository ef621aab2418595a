#pragma once

#include "nn/shuffle.gen.h"
#include "ops/shuffle.gen.h"

namespace torchlet::nn {

/// Turns [..., channels × r², height, width] into [..., channels, height × r, width × r].
class PixelShuffle : public Layer {
  TORCHLET_LAYER(PixelShuffle, "int upscale_factor");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::pixel_shuffle(input, options_.upscale_factor()); }
};

/// Turns [..., channels, height × r, width × r] into [..., channels × r², height, width].
class PixelUnshuffle : public Layer {
  TORCHLET_LAYER(PixelUnshuffle, "int downscale_factor");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::pixel_unshuffle(input, options_.downscale_factor()); }
};

/// Splits the channels into `groups` and interleaves them.
class ChannelShuffle : public Layer {
  TORCHLET_LAYER(ChannelShuffle, "int groups");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const { return ops::channel_shuffle(input, options_.groups()); }
};

}  // namespace torchlet::nn
