// The transpose of a convolution: each input pixel adds a patch to the window of the output that lies under it.
// So here `axes` describe windows over the output, one for each input pixel.
#pragma once

#include "kernels/convolution.h"

namespace torchlet::kernels {

/// A patch is the pixel times a matrix, whose columns go by tap and then by output channel. `bias` may be null.
void convolve_transposed(const Convolution& convolution, std::span<const PackedMatrix> groups, const float* bias);

/// A patch is the pixel's channels times their own filters, which are packed as for `convolve_depthwise`.
void convolve_transposed_depthwise(const Convolution& convolution, const PackedMatrix& filters, const float* bias);

/// A patch is the pixel itself, whose channels go by tap and then by output channel.
void fold(const Convolution& convolution);

}  // namespace torchlet::kernels
