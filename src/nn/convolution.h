#pragma once

#include "nn/convolution.gen.h"
#include "ops/convolution.h"

namespace torchlet::nn {

/// What the convolutions of every rank share.
class Convolution : public Layer {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::convolve(input, tensor("weight"), tensor("bias"), settings());
  }

  std::string extra_repr() const override {
    return describe("in_channels out_channels =kernel_size =stride ?padding ?dilation ?groups ?bias ?padding_mode");
  }

 protected:
  using Layer::Layer;

  void build() override {
    const ops::ConvolutionSettings checked = settings();
    ops::check_settings(checked);
    const int64_t inputs = option_at_least("in_channels", 0);
    const int64_t outputs = option_at_least("out_channels", 0);
    TORCHLET_CHECK(inputs % checked.groups == 0 && outputs % checked.groups == 0,
                   "in_channels and out_channels must be multiples of groups ({}), got {} and {}", checked.groups,
                   inputs, outputs);
    const Dims kernel = option("kernel_size").to_dims();
    TORCHLET_CHECK(kernel.size() == checked.spatial_dims, "kernel_size must have {} sizes, got {}",
                   checked.spatial_dims, kernel);

    Dims shape = {outputs, inputs / checked.groups};
    shape.append(kernel);
    const ops::Distribution initial = fan_in_uniform(shape.slice(1).product());
    add_parameter("weight", shape, initial);
    add_parameter("bias", {outputs}, initial, option("bias").to_bool());
  }

 private:
  ops::ConvolutionSettings settings() const {
    return {spatial_dims(),
            option("stride").to_dims(),
            option("padding"),
            option("dilation").to_dims(),
            option("groups").to_int(),
            ops::padding_mode(option("padding_mode").to_string())};
  }
};

/// A convolution over [batch, in_channels, length].
class Conv1d : public Convolution {
  TORCHLET_LAYER(Conv1d,
                 "int in_channels, int out_channels, int[N] kernel_size, int[N] stride=1, "
                 "int[N]|str{valid|same} padding=0, int[N] dilation=1, int groups=1, bool bias=True, "
                 "str{zeros|reflect|replicate|circular} padding_mode='zeros', $DEVICE",
                 "Tensor weight, Tensor? bias");
};

}  // namespace torchlet::nn
