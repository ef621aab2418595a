// Convolution in one to three dimensions, on channels-last data.
#pragma once

#include <span>

#include "kernels/epilogue.h"
#include "kernels/packed_matrix.h"
#include "kernels/window.h"

namespace torchlet::kernels {

/// `input` is [batch, depth, height, width, channels], and `output` likewise.
struct Convolution {
  size_t batch = 1;
  WindowAxes axes;
  size_t input_channels = 1;
  size_t output_channels = 1;
  const float* input = nullptr;
  float* output = nullptr;
  Epilogue epilogue;

  size_t pixels() const { return batch * count_windows(axes); }
};

/// How many pixels at each end of the input's lines are known to be zero.
struct ZeroMargins {
  size_t before = 0;
  size_t after = 0;
};

/// The input already holds its padding. Each group's matrix has a step of depth for each tap and, within it, each of
/// the group's channels.
void convolve(const Convolution& convolution, std::span<const PackedMatrix> groups, ZeroMargins margins);

}  // namespace torchlet::kernels
