// Sums single results of a 3 × 3 convolution directly, in doubles, where Winograd's rounding could have spoiled them.
#pragma once

#include "kernels/winograd_tiles.h"

namespace torchlet::kernels::winograd {

class Repairer {
 public:
  /// How many floats of room the filters of one of `matrix`'s panels need.
  static size_t room_floats(const PackedMatrix& matrix);

  Repairer(const Tiling& tiling, const Panel& panel, float* room);

  /// Stores again, after the bias and the epilogue, each of the panel's columns that has a bit in `columns`.
  /// `pixel` is a tile of one result, whose `output` is that of the panel's first column.
  void repair(const Tile& pixel, uint32_t columns);

 private:
  void widen_filters();

  const Tiling& tiling_;
  const Panel& panel_;
  /// [column, plane, tap, channel], made at the first repair. Few results of a panel are doubtful at one pixel, so a
  /// vector goes along the channels.
  double* filters_;
  size_t column_doubles_;
  bool has_filters_ = false;
};

}  // namespace torchlet::kernels::winograd
