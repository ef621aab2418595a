// What pooling and interpolation share.
#pragma once

#include "kernels/resample.h"
#include "ops/feature_map.h"

namespace torchlet::ops {

/// One for each spatial dimension.
using ResampledAxes = Vector<kernels::ResampledAxis>;

/// Appends an axis with room for `outputs`, whose reaches the caller fills in.
kernels::ResampledAxis& add_axis(ResampledAxes& axes, int64_t inputs, int64_t outputs);

/// The shape of `batch` with the axes' output sizes.
Dims resampled_shape(const Tensor& batch, const ResampledAxes& axes);

/// Resamples each spatial dimension of [batch, channels, ...], as float32.
Tensor resample(kernels::Blend blend, const Tensor& batch, const ResampledAxes& axes, Order visible);

}  // namespace torchlet::ops
