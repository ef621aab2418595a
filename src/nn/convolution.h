#pragma once

#include "nn/convolution.gen.h"
#include "ops/convolution.h"

namespace torchlet::nn {

TORCHLET_FRAGMENT(CONVOLUTION,
                  "int in_channels, int out_channels, int[N] kernel_size, int[N] stride=1, "
                  "int[N]|str{valid|same} padding=0, int[N] dilation=1, int groups=1, bool bias=True, "
                  "str{zeros|reflect|replicate|circular} padding_mode='zeros', $DEVICE")
TORCHLET_FRAGMENT(TRANSPOSED,
                  "int in_channels, int out_channels, int[N] kernel_size, int[N] stride=1, int[N] padding=0, "
                  "int[N] output_padding=0, int groups=1, bool bias=True, int[N] dilation=1, "
                  "str{zeros} padding_mode='zeros', $DEVICE")

/// What the convolutions of every rank share, transposed or not.
class ConvolutionBase : public Layer {
 protected:
  using Layer::Layer;

  ops::ConvolutionSettings settings(bool is_transposed) const {
    return {spatial_dims(),
            option("stride").to_dims(),
            option("padding"),
            option("dilation").to_dims(),
            option("groups").to_int(),
            ops::padding_mode(option("padding_mode").to_string()),
            is_transposed,
            is_transposed ? option("output_padding").to_dims() : Dims()};
  }

  void add_parameters(bool is_transposed) {
    const ops::ConvolutionSettings checked = settings(is_transposed);
    ops::check_settings(checked);
    const int64_t inputs = option_at_least("in_channels", 0);
    const int64_t outputs = option_at_least("out_channels", 0);
    TORCHLET_CHECK(inputs % checked.groups == 0 && outputs % checked.groups == 0,
                   "in_channels and out_channels must be multiples of groups ({}), got {} and {}", checked.groups,
                   inputs, outputs);
    const Dims kernel = option("kernel_size").to_dims();
    TORCHLET_CHECK(kernel.size() == checked.spatial_dims, "kernel_size must have {} sizes, got {}",
                   checked.spatial_dims, kernel);

    Dims shape = {is_transposed ? inputs : outputs, (is_transposed ? outputs : inputs) / checked.groups};
    shape.append(kernel);
    const ops::Distribution initial = fan_in_uniform(shape.slice(1).product());
    add_parameter("weight", shape, initial);
    add_parameter("bias", {outputs}, initial, option("bias").to_bool());
  }
};

/// What `Conv1d`, `Conv2d` and `Conv3d` share.
class Convolution : public ConvolutionBase {
 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::convolve(input, tensor("weight"), tensor("bias"), settings(false));
  }

  std::string extra_repr() const override {
    return describe("in_channels out_channels =kernel_size =stride ?padding ?dilation ?groups ?bias ?padding_mode");
  }

 protected:
  using ConvolutionBase::ConvolutionBase;

  void build() override { add_parameters(false); }
};

/// What the transposed convolutions share.
class TransposedConvolution : public ConvolutionBase {
 public:
  /// `output_size` chooses among the sizes that the stride allows, in place of `output_padding`.
  TORCHLET_METHOD("forward(Tensor input, int[]? output_size=None) -> Tensor")
  Tensor compute(const Tensor& input, const std::optional<Dims>& output_size) const {
    ops::ConvolutionSettings chosen = settings(true);
    if (output_size) {
      chosen.output_padding = ops::output_padding_for(*output_size, input, option("kernel_size").to_dims(), chosen);
    }
    return ops::convolve(input, tensor("weight"), tensor("bias"), chosen);
  }

  std::string extra_repr() const override {
    return describe("in_channels out_channels =kernel_size =stride ?padding ?dilation ?output_padding ?groups ?bias");
  }

 protected:
  using ConvolutionBase::ConvolutionBase;

  void build() override { add_parameters(true); }
};

/// A convolution over [batch, in_channels, length].
class Conv1d : public Convolution {
  TORCHLET_LAYER(Conv1d, "$CONVOLUTION", "Tensor weight, Tensor? bias");
};

/// A convolution over [batch, in_channels, height, width].
class Conv2d : public Convolution {
  TORCHLET_LAYER(Conv2d, "$CONVOLUTION", "Tensor weight, Tensor? bias");
};

/// A convolution over [batch, in_channels, depth, height, width].
class Conv3d : public Convolution {
  TORCHLET_LAYER(Conv3d, "$CONVOLUTION", "Tensor weight, Tensor? bias");
};

/// The transpose of a convolution, over [batch, in_channels, length]. Its stride enlarges the input.
class ConvTranspose1d : public TransposedConvolution {
  TORCHLET_LAYER(ConvTranspose1d, "$TRANSPOSED", "Tensor weight, Tensor? bias");
};

/// The transpose of a convolution, over [batch, in_channels, height, width]. Its stride enlarges the input.
class ConvTranspose2d : public TransposedConvolution {
  TORCHLET_LAYER(ConvTranspose2d, "$TRANSPOSED", "Tensor weight, Tensor? bias");
};

/// The transpose of a convolution, over [batch, in_channels, depth, height, width]. Its stride enlarges the input.
class ConvTranspose3d : public TransposedConvolution {
  TORCHLET_LAYER(ConvTranspose3d, "$TRANSPOSED", "Tensor weight, Tensor? bias");
};

}  // namespace torchlet::nn
