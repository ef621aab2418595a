// Turns tiles' products into results, and keeps only those that can be trusted.
//
// Through its rounding error, a result depends on all 6 × 6 pixels of its tile, and not only on its own window. So the
// error is bounded for each tile and channel, and a result that it could spoil is summed again.
#pragma once

#include "kernels/winograd_tiles.h"

namespace torchlet::kernels::winograd {

/// One tile's products for one panel are [point, column].
inline constexpr size_t kTileProductFloats = kTilePoints * PackedMatrix::kPanelColumns;

using TilePixels = std::array<const float*, kTilePoints>;

/// The largest sum of the squares of one pixel's channels.
float find_peak(const TilePixels& pixels, size_t channels);

/// Stores one panel's results for `tiles`, after the bias and the epilogue. Each tile has its `products`, and in
/// `peaks` the sum of `find_peak` over its planes. `room` is for a `Repairer`.
void store_results(const Tiling& tiling, const Panel& panel, std::span<const Tile> tiles, const float* products,
                   const float* peaks, float* room);

}  // namespace torchlet::kernels::winograd
