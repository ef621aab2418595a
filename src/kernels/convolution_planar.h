// Convolution of a few channels on long lines, where a vector of one pixel's channels would be mostly empty.
#pragma once

#include "kernels/convolution.h"

namespace torchlet::kernels {

/// True if `convolve_planar` can do it, and is the fastest for input that is, or is not, planar already.
bool suits_planar(const Convolution& convolution, size_t groups, bool is_planar);

/// Here the data is [batch, channels, depth, height, width], and the input already holds its padding. `filters` is
/// [outputs, a group's channels, taps], and `bias` may be null.
void convolve_planar(const Convolution& convolution, size_t groups, const float* filters, const float* bias);

}  // namespace torchlet::kernels
