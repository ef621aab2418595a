#pragma once

#include "ops/padding.h"
#include "tensor/value.h"

namespace torchlet::ops {

/// A convolution's settings. Each list has one item, or one for each spatial dimension.
struct ConvolutionSettings {
  int spatial_dims;
  Dims stride;
  /// Sizes, `'valid'` or `'same'`.
  Value padding;
  Dims dilation;
  int64_t groups;
  PaddingMode padding_mode = PaddingMode::kConstant;
  bool is_transposed = false;
  /// Only if it is transposed.
  Dims output_padding;
};

/// Throws if the settings are wrong whatever the input.
void check_settings(const ConvolutionSettings& settings);

/// Convolves in one to three dimensions, with or without a batch dimension.
Tensor convolve(const Tensor& input, const Tensor& weight, const Tensor& bias, const ConvolutionSettings& settings);

/// The output padding with which a transposed convolution gives `output_size`, which may include batch and channels.
Dims output_padding_for(const Dims& output_size, const Tensor& input, const Dims& kernel_size,
                        const ConvolutionSettings& settings);

}  // namespace torchlet::ops
