// Pooling in one to three dimensions, with or without a batch dimension.
#pragma once

#include <optional>

#include "ops/op.h"

namespace torchlet::ops {

/// A sliding window. Each list has one item, or one for each spatial dimension; an empty `stride` is the kernel's size.
struct PoolingWindow {
  int spatial_dims;
  Dims kernel_size;
  Dims stride;
  Dims padding;
  Dims dilation;
  bool ceil_mode;
};

/// These give the maxima and their positions within a channel, which may be `None` unless asked for.
TensorPair max_pool(const Tensor& input, const PoolingWindow& window, bool with_indices);
/// `output_size` is one size, or a list in which `None` keeps the input's.
TensorPair adaptive_max_pool(const Tensor& input, int spatial_dims, const Value& output_size, bool with_indices);
TensorPair fractional_max_pool(const Tensor& input, int spatial_dims, const Dims& kernel_size, const Value& output_size,
                               const Value& output_ratio, const Tensor& random_samples);

Tensor average_pool(const Tensor& input, const PoolingWindow& window, bool count_include_pad,
                    std::optional<int64_t> divisor_override);
Tensor adaptive_average_pool(const Tensor& input, int spatial_dims, const Value& output_size);
Tensor lp_pool(const Tensor& input, const PoolingWindow& window, double norm_type);

Tensor max_unpool(const Tensor& input, const Tensor& indices, const PoolingWindow& window,
                  const std::optional<Dims>& output_size);

}  // namespace torchlet::ops
