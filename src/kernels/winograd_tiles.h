// Cuts a convolution's output into tiles of 4 × 4 results, and finds the 6 × 6 pixels of input under each.
#pragma once

#include "kernels/convolution.h"
#include "kernels/winograd_transforms.h"

namespace torchlet::kernels::winograd {

/// With dilation, a tile takes every so many pixels, and that many tiles interleave.
struct Tile {
  /// Of the first result: its plane among the batch's, its row and its column.
  size_t plane;
  int32_t y;
  int32_t x;
  /// Where it is in the output, and how many results are inside that.
  size_t output;
  size_t rows;
  size_t columns;
};

size_t count_tiles(const Convolution& convolution);

/// Eight columns of a group's filters, or its last few.
struct Panel {
  /// Its `column_squares` have been found already.
  const PackedMatrix& matrix;
  size_t group;
  size_t column;
};

class Tiling {
 public:
  Tiling(const Convolution& convolution, size_t groups);

  const Convolution& convolution() const { return convolution_; }
  /// The input channels of one group.
  size_t channels() const { return channels_; }
  /// A volume's filter is this many of 3 × 3, whose planes of input count as further channels.
  size_t planes() const { return convolution_.axes[0].kernel; }
  std::span<const Tile> tiles() const { return tiles_; }

  /// Points at a group's channels in `side` × `side` pixels from a tile's corner, or at zeros for the padding. `tap` is
  /// below `planes()`.
  void find_pixels(const Tile& tile, size_t group, size_t tap, size_t side, const float** pixels) const;

 private:
  const Convolution& convolution_;
  size_t channels_;
  Vector<Tile> tiles_;
  Vector<float> zeros_;
};

}  // namespace torchlet::kernels::winograd
