#include "kernels/convolution.h"

#include <algorithm>

#include "kernels/convolution_tile.h"
#include "kernels/convolution_windows.h"
#include "kernels/gemv.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"

namespace torchlet::kernels {
namespace {

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;

// Multiplies each window by the packed filters, reading it where it lies.
class Convolver {
 public:
  Convolver(const Convolution& convolution, std::span<const PackedMatrix> groups)
      : convolution_(convolution),
        groups_(groups),
        group_channels_(convolution.input_channels / groups.size()),
        runs_(convolution, groups.size()),
        run_offsets_(runs_.offsets(convolution)),
        windows_(find_windows(convolution)) {}

  // The work goes by block of pixels, then by group, by block of columns and by tile, so that both stay in cache.
  void run_tiles(size_t pixels) const {
    constexpr size_t kBlockTiles = 64;  // Enough to pay for bringing the weights into cache.
    const size_t columns = groups_[0].columns();
    const size_t tiles = divide_up(pixels, kTilePixels);
    const size_t pixel_blocks = divide_up(tiles, kBlockTiles);
    const size_t block_tiles = divide_up(tiles, pixel_blocks);
    const size_t column_blocks = divide_up(columns, groups_[0].block_columns());
    const size_t block_columns = round_up(divide_up(columns, column_blocks), kPanelColumns);
    const size_t parts = groups_.size() * column_blocks;

    const uint64_t tile_cost = uint64_t{kTilePixels} * block_columns * groups_[0].depth();
    parallel_for(pixel_blocks * parts * block_tiles, tile_cost, [=, this](size_t item, size_t end, size_t /*thread*/) {
      while (item < end) {
        const size_t pass = item / block_tiles;
        const size_t count = std::min(end, (pass + 1) * block_tiles) - item;
        const size_t first = ((pass / parts * block_tiles) + (item % block_tiles)) * kTilePixels;
        const size_t column = pass % column_blocks * block_columns;
        run_block(first, std::min(first + (count * kTilePixels), pixels), pass % parts / column_blocks, column,
                  std::min(block_columns, columns - column));
        item += count;
      }
    });
  }

  // Gathers up to three windows into rows. A streaming model's windows are often mostly padding, which is skipped.
  void run_few(size_t first_pixel, size_t count, ZeroMargins margins) const {
    const size_t depth = groups_[0].depth();
    const size_t channels = convolution_.output_channels;
    const WindowAxis& width = convolution_.axes[2];
    const bool is_one_line = runs_.count == 1;
    DepthRange range = is_one_line ? DepthRange{depth, 0} : DepthRange{0, depth};
    for (size_t pixel = first_pixel; is_one_line && pixel < first_pixel + count; ++pixel) {
      const size_t x = pixel % width.output * width.stride;
      range.begin = std::min(range.begin, (std::clamp(margins.before, x, x + width.kernel) - x) * group_channels_);
      range.end =
          std::max(range.end, (std::clamp(width.input - margins.after, x, x + width.kernel) - x) * group_channels_);
    }

    const Buffer rows = Buffer::of<float>(static_cast<int64_t>(count) * depth);
    for (size_t group = 0; group < groups_.size(); ++group) {
      auto* row = rows.data<float>();
      for (size_t pixel = first_pixel; pixel < first_pixel + count; ++pixel) {
        for (const size_t offset : run_offsets_) row = std::copy_n(window(pixel, group) + offset, runs_.length, row);
      }
      gemv(count, rows.data<float>(), depth, groups_[group], range,
           convolution_.output + (first_pixel * channels) + (group * groups_[0].columns()), channels);
    }
    convolution_.epilogue.apply(convolution_.output, first_pixel * channels, count * channels);
  }

 private:
  const float* window(size_t pixel, size_t group) const {
    return windows_.data<const float*>()[pixel] + (group * group_channels_);
  }

  void run_block(size_t pixel, size_t end, size_t group, size_t column, size_t columns) const {
    const float* panel = groups_[group].panel(column);
    const size_t channel = (group * groups_[0].columns()) + column;
    ConvolutionTile tile{.run_offsets = run_offsets_, .run_length = runs_.length};
    for (; pixel < end; pixel += kTilePixels) {
      for (size_t row = 0; row < kTilePixels; ++row) {
        tile.windows[row] = window(pixel + row, group);
        tile.outputs[row] = (std::min(pixel + row, end - 1) * convolution_.output_channels) + channel;
      }
      convolve_tile(convolution_, tile, panel, columns);
    }
  }

  const Convolution& convolution_;
  std::span<const PackedMatrix> groups_;
  size_t group_channels_;
  WindowRuns runs_;
  Vector<size_t> run_offsets_;
  Buffer windows_;
};

// The last pixels take either a whole tile's arithmetic, or another pass over the weights, which had better be in
// cache.
bool pays_to_fill_tile(size_t pixels, const PackedMatrix& matrix) {
  constexpr size_t kFewPixels = 16;
  constexpr size_t kFewWeights = size_t{4} << 10;
  constexpr size_t kCachedWeights = size_t{512} << 10;
  const size_t weights = matrix.depth() * matrix.columns();
  return pixels >= kFewPixels && (pixels % kTilePixels != 1 || weights < kFewWeights || weights > kCachedWeights);
}

}  // namespace

void convolve(const Convolution& convolution, std::span<const PackedMatrix> groups, ZeroMargins margins) {
  const size_t pixels = convolution.pixels();
  const size_t tiled = pays_to_fill_tile(pixels, groups[0]) ? pixels : pixels / kTilePixels * kTilePixels;
  const Convolver convolver(convolution, groups);
  if (tiled > 0) convolver.run_tiles(tiled);
  if (tiled < pixels) convolver.run_few(tiled, pixels - tiled, margins);
}

}  // namespace torchlet::kernels
