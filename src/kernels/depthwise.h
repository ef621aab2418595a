#pragma once

#include "kernels/convolution.h"

namespace torchlet::kernels {

/// Convolves each channel with its own filter, padding with zeros. `filters` has a step of depth for each tap and a
/// column for each channel; `is_flipped` takes its taps from last to first.
void convolve_depthwise(const Convolution& convolution, const PackedMatrix& filters, bool is_flipped);

}  // namespace torchlet::kernels
