#include "kernels/winograd_tiles.h"

#include <algorithm>

#include "kernels/parts.h"

namespace torchlet::kernels::winograd {
namespace {

[[gnu::noinline]] size_t count_tiles_along(const WindowAxis& axis) {
  const uint64_t span = uint64_t{kResults} * axis.dilation;
  return (axis.output / span * axis.dilation) + std::min<uint64_t>(axis.output % span, axis.dilation);
}

}  // namespace

[[clang::minsize]] size_t count_tiles(const Convolution& convolution) {
  const auto& [depth, height, width] = convolution.axes;
  return convolution.batch * depth.output * count_tiles_along(height) * count_tiles_along(width);
}

[[clang::minsize]] Tiling::Tiling(const Convolution& convolution, size_t groups)
    : convolution_(convolution),
      channels_(convolution.input_channels / groups),
      tiles_(count_tiles(convolution)),
      zeros_(channels_ + simd::kLanes) {
  const auto& [depth, height, width] = convolution.axes;
  const auto place = [](const WindowAxis& axis, size_t index) {
    const size_t first = (index / axis.dilation * axis.dilation * kResults) + (index % axis.dilation);
    return std::pair(static_cast<int32_t>(first), std::min(kResults, divide_up(axis.output - first, axis.dilation)));
  };
  const size_t across = count_tiles_along(width);
  const size_t down = count_tiles_along(height);
  for (size_t index = 0; index < tiles_.size(); ++index) {
    const auto [x, columns] = place(width, index % across);
    const auto [y, rows] = place(height, index / across % down);
    const size_t plane = index / across / down;
    const size_t pixel = (((plane * height.output) + y) * width.output) + x;
    tiles_[index] = {plane, y, x, pixel * convolution.output_channels, rows, columns};
  }
}

void Tiling::find_pixels(const Tile& tile, size_t group, size_t tap, size_t side, const float** pixels) const {
  const auto& [depth, height, width] = convolution_.axes;
  // A position before the data wraps around, to be past it.
  const size_t z = (tile.plane % depth.output * depth.stride) + (tap * depth.dilation) - depth.padding;
  const size_t plane = (tile.plane / depth.output * depth.input) + z;
  for (uint64_t row = 0; row < side; ++row) {
    const uint64_t y = (row * height.dilation) + tile.y - height.padding;
    for (uint64_t column = 0; column < side; ++column) {
      const uint64_t x = (column * width.dilation) + tile.x - width.padding;
      const size_t pixel = (((plane * height.input) + y) * width.input) + x;
      *pixels++ = z < depth.input && y < height.input && x < width.input
                      ? convolution_.input + (pixel * convolution_.input_channels) + (group * channels_)
                      : zeros_.data();
    }
  }
}

}  // namespace torchlet::kernels::winograd
