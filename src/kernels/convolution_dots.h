// Convolution to a few channels, where a panel of eight would be mostly empty. A vector holds four floats of a window.
#pragma once

#include "kernels/convolution.h"

namespace torchlet::kernels {

/// True if groups have so few outputs that `convolve_by_dot_products` is the faster.
bool suits_dot_products(const Convolution& convolution, size_t groups);

/// The input already holds its padding. `filters` is [outputs, taps, a group's channels], and `bias` may be null.
void convolve_by_dot_products(const Convolution& convolution, size_t groups, const float* filters, const float* bias);

}  // namespace torchlet::kernels
