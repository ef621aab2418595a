#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/window.h"

namespace torchlet::kernels {

/// Reads one channels-last image or volume at arbitrary points.
struct GridSampler {
  /// Both in the order of ATen's numbers for them.
  enum class Filter : uint8_t { kLinear, kNearest, kCubic };
  enum class Edge : uint8_t { kZeros, kBorder, kReflection };

  Filter filter;
  Edge edge;
  bool align_corners;
  size_t channels;
  /// 2, or 3 unless the filter is cubic.
  size_t spatial_dims;
  /// From the width outwards, like a point's coordinates.
  std::array<int32_t, kSpatialAxes> sizes;
};

/// `points` is [count, spatial_dims], from -1 to 1 across the input, and `output` is [count, channels].
void sample_grid(GridSampler sampler, const float* input, const float* points, size_t count, float* output);

}  // namespace torchlet::kernels
