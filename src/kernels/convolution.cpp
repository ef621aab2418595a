#include "kernels/convolution.h"

#include <algorithm>

#include "kernels/gemm.h"
#include "kernels/gemv.h"
#include "kernels/simd.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using xnnpack::kTileRows;

// Steps through the output's pixels, giving where each one's window starts in the input.
class WindowCursor {
 public:
  explicit WindowCursor(const Convolution& convolution) : convolution_(convolution) { find_line(); }

  size_t x() const { return column_ * convolution_.axes[2].stride; }

  const float* take() {
    const float* window = line_ + (x() * convolution_.input_channels);
    if (++column_ == convolution_.axes[2].output) {
      column_ = 0;
      ++line_index_;
      find_line();
    }
    return window;
  }

 private:
  [[gnu::noinline]] void find_line() {
    const auto& [depth, height, width] = convolution_.axes;
    const size_t plane = line_index_ / height.output;
    const size_t z = (plane / depth.output * depth.input) + (plane % depth.output * depth.stride);
    const size_t y = (z * height.input) + (line_index_ % height.output * height.stride);
    line_ = convolution_.input + (y * width.input * convolution_.input_channels);
  }

  const Convolution& convolution_;
  size_t line_index_ = 0;
  size_t column_ = 0;
  const float* line_ = nullptr;
};

size_t count_pixels(const Convolution& convolution) { return convolution.batch * count_windows(convolution.axes); }

// A window as runs of adjacent floats: its whole lines where it can be, and otherwise one group's channels at each tap.
struct Runs {
  Runs(const Convolution& convolution, size_t groups)
      : taps_in_run(groups == 1 && convolution.axes[2].dilation == 1 ? convolution.axes[2].kernel : 1),
        length(convolution.input_channels / groups * taps_in_run),
        count(count_taps(convolution.axes) / taps_in_run) {}

  // Where each run starts within a window.
  [[gnu::noinline]] Vector<size_t> offsets(const Convolution& convolution) const {
    const auto& [depth, height, width] = convolution.axes;
    Vector<size_t> offsets(count);
    size_t* next = offsets.data();
    for (size_t z = 0; z < depth.kernel; ++z) {
      for (size_t y = 0; y < height.kernel; ++y) {
        const size_t line = ((z * depth.dilation * height.input) + (y * height.dilation)) * width.input;
        for (size_t x = 0; x < width.kernel; x += taps_in_run) {
          *next++ = (line + (x * width.dilation)) * convolution.input_channels;
        }
      }
    }
    return offsets;
  }

  size_t taps_in_run;
  size_t length;
  size_t count;
};

// Gives XNNPACK's indirect GEMM a pointer to each run of each window.
class Convolver {
 public:
  Convolver(const Convolution& convolution, std::span<const PackedMatrix> groups, ZeroMargins margins)
      : convolution_(convolution),
        groups_(groups),
        margins_(margins),
        group_channels_(convolution.input_channels / groups.size()),
        runs_(convolution, groups.size()),
        run_offsets_(runs_.offsets(convolution)),
        cursor_(convolution) {}

  void run() {
    constexpr size_t kBlockPixels = 128;  // Enough to pay for bringing the weights into cache.
    constexpr size_t kManyPixels = 16;  // From here, a part-filled tile costs less than another pass over the weights.
    const size_t pixels = count_pixels(convolution_);
    size_t tiled = pixels >= kManyPixels ? pixels : pixels / kTileRows * kTileRows;
    if (runs_.length == 0) tiled = 0;

    for (size_t pixel = 0; pixel < tiled; pixel += kBlockPixels) {
      run_tiles(pixel, std::min(kBlockPixels, tiled - pixel));
    }
    for (size_t pixel = tiled; pixel < pixels; pixel += kGemvRows) run_few(pixel, std::min(kGemvRows, pixels - pixel));
  }

 private:
  float* output_at(size_t pixel, size_t group) const {
    return convolution_.output + (pixel * convolution_.output_channels) + (group * groups_[0].columns());
  }

  void run_tiles(size_t first_pixel, size_t count) {
    // The pointers go by tile, then run, then pixel.
    const size_t runs = run_offsets_.size();
    const size_t whole_tiles = (count + kTileRows - 1) / kTileRows * kTileRows;
    const Buffer buffer = Buffer::of<const float*>(static_cast<int64_t>(whole_tiles) * runs);
    auto* pointers = buffer.data<const float*>();
    const float* window = nullptr;
    for (size_t pixel = 0; pixel < whole_tiles; ++pixel) {
      if (pixel < count) window = cursor_.take();
      const float** first = pointers + (pixel / kTileRows * kTileRows * runs) + (pixel % kTileRows);
#pragma clang loop vectorize(disable)
      for (size_t run = 0; run < runs; ++run) first[run * kTileRows] = window + run_offsets_[run];
    }

    for (size_t group = 0; group < groups_.size(); ++group) {
      const PackedMatrix& matrix = groups_[group];
      const size_t block = matrix.block_columns();
      for (size_t column = 0; column < matrix.columns(); column += block) {
        for (size_t pixel = 0; pixel < count; pixel += kTileRows) {
          xnnpack::kIndirectGemm(
              std::min(kTileRows, count - pixel), std::min(block, matrix.columns() - column),
              runs_.length * sizeof(float), runs * kTileRows * sizeof(void*), pointers + (pixel * runs),
              matrix.panel(column), output_at(first_pixel + pixel, group) + column,
              convolution_.output_channels * sizeof(float), PackedMatrix::kPanelColumns * sizeof(float),
              group * group_channels_ * sizeof(float), nullptr, &xnnpack::kNoParameters);
        }
      }
    }
  }

  // Gathers up to three windows into rows. A streaming model's windows are often mostly padding, which is skipped.
  void run_few(size_t first_pixel, size_t count) {
    const size_t depth = groups_[0].depth();
    const WindowAxis& width = convolution_.axes[2];
    const bool is_one_line = runs_.count == 1;
    DepthRange range = is_one_line ? DepthRange{depth, 0} : DepthRange{0, depth};

    std::array<const float*, kGemvRows> windows{};
    for (size_t pixel = 0; pixel < count; ++pixel) {
      const size_t x = cursor_.x();
      windows[pixel] = cursor_.take();
      if (!is_one_line) continue;
      range.begin = std::min(range.begin, (std::clamp(margins_.before, x, x + width.kernel) - x) * group_channels_);
      range.end =
          std::max(range.end, (std::clamp(width.input - margins_.after, x, x + width.kernel) - x) * group_channels_);
    }

    const Buffer rows = Buffer::of<float>(static_cast<int64_t>(count) * depth);
    for (size_t group = 0; group < groups_.size(); ++group) {
      auto* row = rows.data<float>();
      for (size_t pixel = 0; pixel < count; ++pixel) {
        for (const size_t offset : run_offsets_) {
          row = std::copy_n(windows[pixel] + offset + (group * group_channels_), runs_.length, row);
        }
      }
      gemv(count, rows.data<float>(), depth, groups_[group], range, output_at(first_pixel, group),
           convolution_.output_channels);
    }
  }

  const Convolution& convolution_;
  std::span<const PackedMatrix> groups_;
  ZeroMargins margins_;
  size_t group_channels_;
  Runs runs_;
  Vector<size_t> run_offsets_;
  WindowCursor cursor_;
};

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

  const auto add_pairs = [](Float4 left, Float4 right) {
    return __builtin_shufflevector(left, right, 0, 2, 4, 6) + __builtin_shufflevector(left, right, 1, 3, 5, 7);
  };
  return {add_pairs(add_pairs(sums[0][0], sums[0][1]), add_pairs(sums[0][2], sums[0][3])),
          add_pairs(add_pairs(sums[1][0], sums[1][1]), add_pairs(sums[1][2], sums[1][3]))};
}

}  // namespace

void convolve(const Convolution& convolution, std::span<const PackedMatrix> groups, ZeroMargins margins) {
  const bool is_pointwise = std::ranges::all_of(
      convolution.axes, [](const WindowAxis& axis) { return axis.kernel == 1 && axis.input == axis.output; });
  if (!is_pointwise) {
    Convolver(convolution, groups, margins).run();
    return;
  }
  for (size_t group = 0; group < groups.size(); ++group) {
    const PackedMatrix& matrix = groups[group];
    gemm(count_pixels(convolution), convolution.input + (group * matrix.depth()), convolution.input_channels, matrix,
         convolution.output + (group * matrix.columns()), convolution.output_channels);
  }
}

bool suits_dot_products(const Convolution& convolution, size_t groups) {
  constexpr size_t kLeastPixels = 64;  // The filters are rearranged at each call.
  constexpr size_t kStepsToFinish = 4;
  const size_t outputs = convolution.output_channels / groups;
  if (outputs > PackedMatrix::kPanelColumns / 2 || count_pixels(convolution) < kLeastPixels) return false;

  // Both kernels do eight multiply-adds a step.
  const Runs runs(convolution, groups);
  const size_t steps = (runs.count * ((runs.length + kLanes - 1) / kLanes)) + kStepsToFinish;
  return (outputs + 1) / kDotFilters * steps < runs.count * runs.length;
}

void convolve_by_dot_products(const Convolution& convolution, size_t groups, const float* filters, const float* bias) {
  const Runs runs(convolution, groups);
  const Vector<size_t> run_offsets = runs.offsets(convolution);
  const size_t depth = runs.count * runs.length;
  const size_t channels = convolution.output_channels;
  const size_t group_inputs = convolution.input_channels / groups;
  const size_t group_outputs = channels / groups;
  const size_t pixels = count_pixels(convolution);

  WindowCursor cursor(convolution);
  for (size_t pixel = 0; pixel < pixels; pixel += kLanes) {
    const size_t count = std::min(kLanes, pixels - pixel);
    std::array<const float*, kLanes> windows{};
    for (size_t lane = 0; lane < kLanes; ++lane) windows[lane] = lane < count ? cursor.take() : windows[0];

    for (size_t group = 0; group < groups; ++group) {
      const size_t end = (group + 1) * group_outputs;
      for (size_t channel = end - group_outputs; channel < end; channel += kDotFilters) {
        const size_t used = std::min(kDotFilters, end - channel);
        const std::array<Float4, kDotFilters> sums = dot_products(
            windows, group * group_inputs, run_offsets, runs.length, filters + (channel * depth), (used - 1) * depth);
        for (size_t index = 0; index < used; ++index) {
          const Float4 sum = sums[index] + (bias != nullptr ? bias[channel + index] : 0);
          float* output = convolution.output + (pixel * channels) + channel + index;
#pragma unroll
          for (size_t lane = 0; lane < kLanes; ++lane) {
            if (lane < count) output[lane * channels] = sum[lane];
          }
        }
      }
    }
  }
}

}  // namespace torchlet::kernels
