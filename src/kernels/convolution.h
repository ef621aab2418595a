// Convolution in one to three dimensions, on channels-last data.
#pragma once

#include <array>
#include <span>

#include "kernels/packed_matrix.h"

namespace torchlet::kernels {

/// One spatial axis of a convolution.
struct ConvolutionAxis {
  /// Includes the padding, which the input already holds as zeros.
  size_t input = 1;
  size_t output = 1;
  size_t kernel = 1;
  size_t stride = 1;
  size_t dilation = 1;
  /// Where the input's own elements start and end, between the zeros.
  size_t first = 0;
  size_t last = 1;
};

/// `input` is [batch, depth, height, width, channels], and `output` likewise. Unused leading axes have size 1.
struct Convolution {
  size_t batch = 1;
  std::array<ConvolutionAxis, 3> axes;
  size_t input_channels = 1;
  size_t output_channels = 1;
  const float* input = nullptr;
  float* output = nullptr;
};

/// Each group's matrix has a step of depth for each kernel position and, within it, each of the group's channels.
void convolve(const Convolution& convolution, std::span<const PackedMatrix> groups);

/// For one filter a channel. `filters` has a step of depth for each kernel position and a column for each channel.
void convolve_depthwise(const Convolution& convolution, const PackedMatrix& filters);

}  // namespace torchlet::kernels
