// The innermost step of a convolution: four pixels by one panel of eight channels, summed in registers.
#pragma once

#include <array>
#include <span>

#include "kernels/convolution.h"

namespace torchlet::kernels {

inline constexpr size_t kTilePixels = 4;

using TileRows = std::array<const float*, kTilePixels>;
/// By pixel, then by half of the panel.
using TileSums = std::array<std::array<simd::Float4, 2>, kTilePixels>;

/// Adds the products of `depth` floats of each row, which is not 0, with as many steps of a panel. Gives the next step.
TORCHLET_INLINE const float* add_products(TileRows rows, const float* weights, size_t depth, TileSums& sums) {
  const float* end = weights + (depth * PackedMatrix::kPanelColumns);
#pragma nounroll
  do {
    const simd::Float4 lower = simd::load(weights);
    const simd::Float4 upper = simd::load(weights + simd::kLanes);
#pragma unroll
    for (size_t pixel = 0; pixel < kTilePixels; ++pixel) {
      const simd::Float4 value = simd::load_splat(rows[pixel]++);
      sums[pixel][0] = simd::multiply_add(value, lower, sums[pixel][0]);
      sums[pixel][1] = simd::multiply_add(value, upper, sums[pixel][1]);
    }
    weights += PackedMatrix::kPanelColumns;
  } while (weights != end);
  return end;
}

/// Four pixels, of which some may be the same.
struct ConvolutionTile {
  TileRows windows;
  /// A window is read as runs of `run_length` floats, which start this far into it.
  std::span<const size_t> run_offsets;
  size_t run_length;
  /// Where in the output each pixel's first column goes.
  std::array<size_t, kTilePixels> outputs;
};

/// Computes `columns` channels from the panels that start at `panel`, and stores them after the epilogue.
void convolve_tile(const Convolution& convolution, const ConvolutionTile& tile, const float* panel, size_t columns);

}  // namespace torchlet::kernels
