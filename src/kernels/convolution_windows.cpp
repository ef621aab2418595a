#include "kernels/convolution_windows.h"

#include <algorithm>

#include "kernels/convolution_tile.h"

namespace torchlet::kernels {

[[clang::minsize]] Vector<size_t> find_taps(const WindowAxes& axes, size_t volumes, size_t step, size_t pixel_floats) {
  const auto& [depth, height, width] = axes;
  Vector<size_t> offsets(volumes * count_taps(axes) / step);
  size_t* next = offsets.data();
  for (size_t plane = 0; plane < volumes * depth.kernel; ++plane) {
    const size_t z = (plane / depth.kernel * depth.input) + (plane % depth.kernel * depth.dilation);
    for (size_t y = 0; y < height.kernel; ++y) {
      const size_t line = ((z * height.input) + (y * height.dilation)) * width.input;
      for (size_t x = 0; x < width.kernel; x += step) *next++ = (line + (x * width.dilation)) * pixel_floats;
    }
  }
  return offsets;
}

Buffer find_windows(const Convolution& convolution) {
  const auto [depth, height, width] = convolution.axes;
  const size_t channels = convolution.input_channels;
  Buffer windows = Buffer::of<const float*>(int64_t{kTilePixels} + convolution.pixels());
  auto* next = windows.data<const float*>();
  for (size_t plane = 0; plane < convolution.batch * depth.output; ++plane) {
    const size_t z = (plane / depth.output * depth.input) + (plane % depth.output * depth.stride);
    for (size_t y = 0; y < height.output; ++y) {
      const float* line = convolution.input + (((z * height.input) + (y * height.stride)) * width.input * channels);
      for (size_t x = 0; x < width.output; ++x) *next++ = line + (x * width.stride * channels);
    }
  }
  std::fill_n(next, kTilePixels, next[-1]);
  return windows;
}

WindowRuns::WindowRuns(const Convolution& convolution, size_t groups)
    : taps_in_run(groups == 1 && convolution.axes[2].dilation == 1 ? convolution.axes[2].kernel : 1),
      length(convolution.input_channels / groups * taps_in_run),
      count(count_taps(convolution.axes) / taps_in_run) {}

}  // namespace torchlet::kernels
