#include "kernels/convolution.h"

#include <algorithm>

#include "kernels/gemv.h"
#include "kernels/simd.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using xnnpack::kTileRows;

// Steps through the output's pixels, giving where each one's window starts in the input.
class WindowCursor {
 public:
  explicit WindowCursor(const Convolution& convolution) : convolution_(convolution) { find_line(); }

  const float* window() const { return line_ + (x() * convolution_.input_channels); }
  size_t x() const { return column_ * convolution_.axes[2].stride; }

  void advance() {
    if (++column_ < convolution_.axes[2].output) return;
    column_ = 0;
    ++line_index_;
    find_line();
  }

 private:
  void find_line() {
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

size_t count_pixels(const Convolution& convolution) {
  const auto& [depth, height, width] = convolution.axes;
  return convolution.batch * depth.output * height.output * width.output;
}

// Where each kernel position is within a window. With `whole_lines`, only the first position of each line.
Vector<size_t> tap_offsets(const Convolution& convolution, bool whole_lines) {
  const auto& [depth, height, width] = convolution.axes;
  Vector<size_t> offsets;
  for (size_t z = 0; z < depth.kernel; ++z) {
    for (size_t y = 0; y < height.kernel; ++y) {
      const size_t line = ((z * depth.dilation * height.input) + (y * height.dilation)) * width.input;
      for (size_t x = 0; x < (whole_lines ? 1 : width.kernel); ++x) {
        offsets.push_back((line + (x * width.dilation)) * convolution.input_channels);
      }
    }
  }
  return offsets;
}

// A window is read as runs of adjacent floats, which XNNPACK's indirect GEMM takes as pointers.
class Convolver {
 public:
  Convolver(const Convolution& convolution, std::span<const PackedMatrix> groups)
      : convolution_(convolution),
        groups_(groups),
        group_channels_(convolution.input_channels / groups.size()),
        whole_lines_(groups.size() == 1 && convolution.axes[2].dilation == 1),
        run_offsets_(tap_offsets(convolution, whole_lines_)),
        run_length_(groups[0].depth() / run_offsets_.size()),
        cursor_(convolution) {}

  void run() {
    constexpr size_t kBlockPixels = 128;  // Enough to pay for bringing the weights into cache.
    const size_t pixels = count_pixels(convolution_);
    const size_t tiled = run_length_ == 0 ? 0 : pixels / kTileRows * kTileRows;
    for (size_t pixel = 0; pixel < tiled; pixel += kBlockPixels)
      run_tiles(pixel, std::min(kBlockPixels, tiled - pixel));
    for (size_t pixel = tiled; pixel < pixels; pixel += kGemvRows) run_few(pixel, std::min(kGemvRows, pixels - pixel));
  }

 private:
  float* output_at(size_t pixel, size_t group) const {
    return convolution_.output + (pixel * convolution_.output_channels) + (group * groups_[0].columns());
  }

  void run_tiles(size_t first_pixel, size_t count) {
    // The pointers go by tile, then run, then pixel.
    const size_t runs = run_offsets_.size();
    const Buffer buffer = Buffer::of<const float*>(static_cast<int64_t>(count) * runs);
    auto* pointers = buffer.data<const float*>();
    for (size_t pixel = 0; pixel < count; ++pixel, cursor_.advance()) {
      const float** first = pointers + (pixel / kTileRows * kTileRows * runs) + (pixel % kTileRows);
      for (size_t run = 0; run < runs; ++run) first[run * kTileRows] = cursor_.window() + run_offsets_[run];
    }

    for (size_t group = 0; group < groups_.size(); ++group) {
      const PackedMatrix& matrix = groups_[group];
      const size_t block = matrix.block_columns();
      for (size_t column = 0; column < matrix.columns(); column += block) {
        for (size_t pixel = 0; pixel < count; pixel += kTileRows) {
          xnnpack::kIndirectGemm(kTileRows, std::min(block, matrix.columns() - column), run_length_ * sizeof(float),
                                 runs * kTileRows * sizeof(void*), pointers + (pixel * runs), matrix.panel(column),
                                 output_at(first_pixel + pixel, group) + column,
                                 convolution_.output_channels * sizeof(float),
                                 PackedMatrix::kPanelColumns * sizeof(float), group * group_channels_ * sizeof(float),
                                 nullptr, &xnnpack::kNoParameters);
        }
      }
    }
  }

  // Gathers up to three windows into rows. A streaming model's windows are often mostly padding, which is skipped.
  void run_few(size_t first_pixel, size_t count) {
    const size_t depth = groups_[0].depth();
    const ConvolutionAxis& width = convolution_.axes[2];
    const bool is_one_line = whole_lines_ && run_offsets_.size() == 1;
    DepthRange range = is_one_line ? DepthRange{depth, 0} : DepthRange{0, depth};

    std::array<const float*, kGemvRows> windows{};
    for (size_t pixel = 0; pixel < count; ++pixel, cursor_.advance()) {
      windows[pixel] = cursor_.window();
      if (!is_one_line) continue;
      const size_t x = cursor_.x();
      range.begin = std::min(range.begin, (std::clamp(width.first, x, x + width.kernel) - x) * group_channels_);
      range.end = std::max(range.end, (std::clamp(width.last, x, x + width.kernel) - x) * group_channels_);
    }

    const Buffer rows = Buffer::of<float>(static_cast<int64_t>(count) * depth);
    for (size_t group = 0; group < groups_.size(); ++group) {
      auto* row = rows.data<float>();
      for (size_t pixel = 0; pixel < count; ++pixel) {
        for (const size_t offset : run_offsets_) {
          row = std::copy_n(windows[pixel] + offset + (group * group_channels_), run_length_, row);
        }
      }
      gemv(count, rows.data<float>(), depth, groups_[group], range, output_at(first_pixel, group),
           convolution_.output_channels);
    }
  }

  const Convolution& convolution_;
  std::span<const PackedMatrix> groups_;
  size_t group_channels_;
  bool whole_lines_;
  Vector<size_t> run_offsets_;
  size_t run_length_;
  WindowCursor cursor_;
};

}  // namespace

void convolve(const Convolution& convolution, std::span<const PackedMatrix> groups) {
  Convolver(convolution, groups).run();
}

void convolve_depthwise(const Convolution& convolution, const PackedMatrix& filters) {
  using simd::kLanes;
  using simd::load;
  constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
  const size_t channels = convolution.input_channels;
  const Vector<size_t> offsets = tap_offsets(convolution, false);

  WindowCursor cursor(convolution);
  float* output = convolution.output;
  for (size_t pixels = count_pixels(convolution); pixels > 0; --pixels, cursor.advance(), output += channels) {
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      const float* input = cursor.window() + channel;
      const float* weights = filters.panel(channel) + (channel % kPanelColumns);
      simd::Float4 sum = load(weights);
      for (const size_t offset : offsets) {
        weights += kPanelColumns;
        sum = simd::multiply_add(load(input + offset), load(weights), sum);
      }
      simd::store(output + channel, sum, channels - channel);
    }
  }
}

}  // namespace torchlet::kernels
