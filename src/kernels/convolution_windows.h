// Where a convolution's windows lie in an input that already holds its padding.
#pragma once

#include "kernels/convolution.h"

namespace torchlet::kernels {

/// How far into a window every `step`th tap along the width is, in each of several volumes that follow each other.
Vector<size_t> find_taps(const WindowAxes& axes, size_t volumes, size_t step, size_t pixel_floats);

/// A pointer to the start of each pixel's window. The last is repeated to fill its tile.
Buffer find_windows(const Convolution& convolution);

/// A window as runs of adjacent floats: its whole lines where it can be, and otherwise one group's channels at each
/// tap.
struct WindowRuns {
  WindowRuns(const Convolution& convolution, size_t groups);

  /// Where each run starts within a window.
  Vector<size_t> offsets(const Convolution& convolution) const {
    return find_taps(convolution.axes, 1, taps_in_run, convolution.input_channels);
  }

  size_t taps_in_run;
  size_t length;
  size_t count;
};

}  // namespace torchlet::kernels
