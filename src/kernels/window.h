// The geometry of a window that slides over padded data, for convolution, pooling and folding.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace torchlet::kernels {

/// The taps of one window that fall on the data, not on its padding.
struct Taps {
  /// Where the first of them falls.
  int32_t position;
  /// Which of the kernel's taps that is.
  int32_t first;
  int32_t count;
};

/// One axis: `output` windows over `input` elements. The padded size fits 31 bits.
struct WindowAxis {
  int32_t input = 1;
  int32_t output = 1;
  int32_t kernel = 1;
  int32_t stride = 1;
  int32_t dilation = 1;
  /// How far before the data the first window starts.
  int32_t padding = 0;

  /// The distance from a window's first tap to its last.
  int32_t reach() const { return (kernel - 1) * dilation; }

  Taps taps(int32_t window) const {
    const int32_t start = (window * stride) - padding;
    if (start >= input) return {0, 0, 0};
    const int32_t first = start < 0 ? ((-start - 1) / dilation) + 1 : 0;
    const int32_t end = reach() < input - start ? kernel : ((input - start - 1) / dilation) + 1;
    return first < end ? Taps{start + (first * dilation), first, end - first} : Taps{0, 0, 0};
  }
};

inline constexpr int kSpatialAxes = 3;

/// Depth, height and width. Data with fewer dimensions leaves the leading axes as they are.
using WindowAxes = std::array<WindowAxis, kSpatialAxes>;

inline size_t count_windows(const WindowAxes& axes) {
  return static_cast<size_t>(axes[0].output) * axes[1].output * axes[2].output;
}
inline size_t count_taps(const WindowAxes& axes) {
  return static_cast<size_t>(axes[0].kernel) * axes[1].kernel * axes[2].kernel;
}

/// A line of the data, along the width, that a line of windows covers.
struct CoveredLine {
  /// Its index among all the lines of the batch.
  size_t line;
  /// The index of the first of the kernel's taps for that line.
  size_t tap;
};

/// Lists the lines that the windows of line `window_line` cover, and counts them. `lines` has room for all there can
/// be.
size_t find_covered_lines(const WindowAxes& axes, size_t window_line, CoveredLine* lines);

}  // namespace torchlet::kernels
