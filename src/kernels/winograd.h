// Winograd's F(4 × 4, 3 × 3), which makes sixteen results of a 3 × 3 convolution with 36 multiplications for 144.
#pragma once

#include "kernels/convolution.h"

namespace torchlet::kernels {

/// True if `convolve_by_winograd` can do it, and faster than `convolve`.
bool suits_winograd(const Convolution& convolution, size_t groups);

/// Takes the filters that `convolve` does, and pads the input with zeros itself. A result that its own rounding could
/// take out of the library's tolerance is summed again in doubles.
void convolve_by_winograd(const Convolution& convolution, std::span<const PackedMatrix> groups);

}  // namespace torchlet::kernels
