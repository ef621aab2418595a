#include "kernels/convolution.h"

#include <algorithm>

#include "kernels/convolution_tile.h"
#include "kernels/gemv.h"
#include "kernels/parallel.h"
#include "kernels/parts.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;

size_t count_tiles(size_t pixels) { return divide_up(pixels, kTilePixels); }

// A window as runs of adjacent floats: its whole lines where it can be, and otherwise one group's channels at each tap.
struct Runs {
  Runs(const Convolution& convolution, size_t groups)
      : taps_in_run(groups == 1 && convolution.axes[2].dilation == 1 ? convolution.axes[2].kernel : 1),
        length(convolution.input_channels / groups * taps_in_run),
        count(count_taps(convolution.axes) / taps_in_run) {}

  // Where each run starts within a window.
  Vector<size_t> offsets(const Convolution& convolution) const {
    return find_taps(convolution.axes, 1, taps_in_run, convolution.input_channels);
  }

  size_t taps_in_run;
  size_t length;
  size_t count;
};

// Where each pixel's window starts in the input. The last is repeated to fill its tile.
[[gnu::noinline]] Buffer find_windows(const Convolution& convolution) {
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
    const size_t tiles = count_tiles(pixels);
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
  Runs runs_;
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

constexpr size_t kDotFilters = 2;

// The dot products of four windows with two filters, vectorised along the runs. Lane i of a result is for window i.
std::array<Float4, kDotFilters> dot_products(const std::array<const float*, kLanes>& windows, size_t first_channel,
                                             std::span<const size_t> run_offsets, size_t run_length,
                                             const float* filter, size_t to_second_filter) {
  const size_t whole = run_length / kLanes * kLanes;
  const simd::Int4 in_tail = simd::Int4{0, 1, 2, 3} < static_cast<int32_t>(run_length - whole);
  std::array<std::array<Float4, kLanes>, kDotFilters> sums{};
  for (const size_t offset : run_offsets) {
    const auto add = [&](size_t at, simd::Int4 mask) __attribute__((always_inline)) {
      const auto read = [mask](const float* source) -> Float4 { return wasm_v128_and(simd::load(source), mask); };
      const Float4 first = read(filter + at);
      const Float4 second = read(filter + to_second_filter + at);
#pragma unroll
      for (size_t pixel = 0; pixel < kLanes; ++pixel) {
        const Float4 values = read(windows[pixel] + first_channel + offset + at);
        sums[0][pixel] = simd::multiply_add(values, first, sums[0][pixel]);
        sums[1][pixel] = simd::multiply_add(values, second, sums[1][pixel]);
      }
    };
    for (size_t at = 0; at < whole; at += kLanes) add(at, ~simd::Int4{});
    if (whole < run_length) add(whole, in_tail);
    filter += run_length;
  }

  return {simd::sum_each(sums[0][0], sums[0][1], sums[0][2], sums[0][3]),
          simd::sum_each(sums[1][0], sums[1][1], sums[1][2], sums[1][3])};
}

}  // namespace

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

void convolve(const Convolution& convolution, std::span<const PackedMatrix> groups, ZeroMargins margins) {
  const size_t pixels = convolution.pixels();
  const size_t tiled = pays_to_fill_tile(pixels, groups[0]) ? pixels : pixels / kTilePixels * kTilePixels;
  const Convolver convolver(convolution, groups);
  if (tiled > 0) convolver.run_tiles(tiled);
  if (tiled < pixels) convolver.run_few(tiled, pixels - tiled, margins);
}

bool suits_dot_products(const Convolution& convolution, size_t groups) {
  constexpr size_t kLeastPixels = 64;  // The filters are rearranged at each call.
  constexpr size_t kStepsToFinish = 4;
  const size_t outputs = convolution.output_channels / groups;
  if (outputs > PackedMatrix::kPanelColumns / 2 || convolution.pixels() < kLeastPixels) return false;

  // Both kernels do eight multiply-adds a step.
  const Runs runs(convolution, groups);
  const size_t steps = (runs.count * divide_up(runs.length, kLanes)) + kStepsToFinish;
  return (outputs + 1) / kDotFilters * steps < runs.count * runs.length;
}

void convolve_by_dot_products(const Convolution& convolution, size_t groups, const float* filters, const float* bias) {
  const Runs runs(convolution, groups);
  const Vector<size_t> offsets = runs.offsets(convolution);
  const Buffer buffer = find_windows(convolution);
  const std::span<const size_t> run_offsets = offsets;
  const auto* windows = buffer.data<const TileRows>();
  float* const results = convolution.output;
  const size_t depth = runs.count * runs.length;
  const size_t channels = convolution.output_channels;
  const size_t group_inputs = convolution.input_channels / groups;
  const size_t group_outputs = channels / groups;
  const size_t pixels = convolution.pixels();

  const uint64_t tile_cost = uint64_t{kTilePixels} * channels * depth;
  parallel_for(count_tiles(pixels), tile_cost, [=, &convolution](size_t first, size_t last, size_t /*thread*/) {
    for (size_t tile = first; tile < last; ++tile) {
      const size_t count = pixels - (tile * kTilePixels);
      for (size_t group = 0; group < groups; ++group) {
        const size_t end = (group + 1) * group_outputs;
        for (size_t channel = end - group_outputs; channel < end; channel += kDotFilters) {
          const size_t used = std::min(kDotFilters, end - channel);
          const std::array<Float4, kDotFilters> sums =
              dot_products(windows[tile], group * group_inputs, run_offsets, runs.length, filters + (channel * depth),
                           (used - 1) * depth);
          for (size_t index = 0; index < used; ++index) {
            const Float4 sum = sums[index] + (bias != nullptr ? bias[channel + index] : 0);
            float* output = results + (tile * kTilePixels * channels) + channel + index;
#pragma unroll
            for (size_t lane = 0; lane < kLanes; ++lane) {
              if (lane < count) output[lane * channels] = sum[lane];
            }
          }
        }
      }
    }
    const size_t start = first * kTilePixels * channels;
    convolution.epilogue.apply(results, start, (std::min(last * kTilePixels, pixels) * channels) - start);
  });
}

}  // namespace torchlet::kernels
