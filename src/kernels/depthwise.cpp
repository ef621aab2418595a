#include "kernels/depthwise.h"

#include <algorithm>
#include <cstring>

#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;
using simd::multiply_add;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
constexpr size_t kSide = 3;

// Computes the output a line at a time. A vector holds adjacent channels of one pixel.
class Depthwise {
 public:
  Depthwise(const Convolution& convolution, const PackedMatrix& filters, bool is_flipped)
      : convolution_(convolution),
        width_(convolution.axes[2]),
        filters_(filters),
        channels_(convolution.input_channels),
        line_floats_(width_.input * channels_),
        first_tap_((is_flipped ? filters.depth() : 1) * kPanelColumns),
        tap_step_(is_flipped ? -static_cast<ptrdiff_t>(kPanelColumns) : static_cast<ptrdiff_t>(kPanelColumns)) {}

  void run() const {
    const auto& [depth, height, width] = convolution_.axes;
    const Buffer buffer = Buffer::of<CoveredLine>(int64_t{depth.kernel} * height.kernel);
    auto* covered = buffer.data<CoveredLine>();
    const bool slides = is_three_by_three();
    const Buffer zeros = slides ? Buffer::of<float>(line_floats_) : Buffer();
    if (slides) std::memset(zeros.data(), 0, zeros.size());

    float* output = convolution_.output;
    const size_t lines = convolution_.batch * depth.output * height.output;
    for (size_t line = 0; line < lines; ++line, output += width.output * channels_) {
      const std::span<const CoveredLine> inputs(covered, find_covered_lines(convolution_.axes, line, covered));
      if (!slides) {
        run_line(inputs, output);
        continue;
      }
      std::array<const float*, kSide> rows = {zeros.data<float>(), zeros.data<float>(), zeros.data<float>()};
      for (const CoveredLine& input : inputs) rows[input.tap / kSide] = start_of(input);
      for (size_t channel = 0; channel < channels_; channel += kLanes) slide(rows, channel, output + channel);
    }
  }

 private:
  const float* start_of(const CoveredLine& input) const { return convolution_.input + (input.line * line_floats_); }
  const float* weights_at(const float* bias, size_t tap) const {
    return bias + first_tap_ + (static_cast<ptrdiff_t>(tap) * tap_step_);
  }

  bool is_three_by_three() const {
    return filters_.depth() == kSide * kSide && width_.kernel == kSide && width_.dilation == 1 && width_.stride <= 2 &&
           (width_.padding == 0 || width_.padding == 1) && width_.input >= kSide &&
           width_.output == ((width_.input + (2 * width_.padding) - kSide) / width_.stride) + 1;
  }

  // Holds four channels' nine weights in registers, and reads each input column once for all the windows over it.
  [[gnu::noinline]] void slide(const std::array<const float*, kSide>& rows, size_t channel, float* output) const {
    const float* packed = filters_.panel(channel) + (channel % kPanelColumns);
    const Float4 bias = load(packed);
    std::array<Float4, kSide * kSide> weights;
#pragma unroll
    for (size_t tap = 0; tap < weights.size(); ++tap) weights[tap] = load(weights_at(packed, tap));

    const size_t step = channels_;
    const size_t lanes = step - channel;
    const size_t end = line_floats_ + channel;
    const auto [top, middle, bottom] = rows;
    const auto add_column = [&](size_t at, size_t tap, Float4 sum) __attribute__((always_inline)) {
      sum = multiply_add(load(top + at), weights[tap], sum);
      sum = multiply_add(load(middle + at), weights[kSide + tap], sum);
      return multiply_add(load(bottom + at), weights[(2 * kSide) + tap], sum);
    };

    // `started` is the sum of a window's first column, and `advanced` that of a window's first two.
    const bool is_padded = width_.padding != 0;
    Float4 started = is_padded ? bias : add_column(channel, 0, bias);
    size_t at = is_padded ? channel : channel + step;
    if (width_.stride == 1) {
      Float4 advanced = add_column(at, 1, started);
      started = add_column(at, 0, bias);
      for (at += step; at < end; at += step, output += step) {
        const Float4 finished = add_column(at, 2, advanced);
        advanced = add_column(at, 1, started);
        started = add_column(at, 0, bias);
        simd::store(output, finished, lanes);
      }
      if (is_padded) simd::store(output, advanced, lanes);
    } else {
      for (; at + step < end; at += 2 * step, output += step) {
        const Float4 finished = add_column(at + step, 2, add_column(at, 1, started));
        started = add_column(at + step, 0, bias);
        simd::store(output, finished, lanes);
      }
      if (is_padded && at < end) simd::store(output, add_column(at, 1, started), lanes);
    }
  }

  void run_line(std::span<const CoveredLine> inputs, float* output) const {
    constexpr int32_t kTilePixels = 4;
    for (int32_t x = 0; x < width_.output;) {
      const Taps taps = width_.taps(x);
      if (taps.count == width_.kernel && x + kTilePixels <= width_.output &&
          width_.taps(x + kTilePixels - 1).count == width_.kernel) {
        run_tile<kTilePixels>(inputs, taps, output + (x * channels_));
        x += kTilePixels;
      } else {
        run_tile<1>(inputs, taps, output + (x * channels_));
        ++x;
      }
    }
  }

  // Adjacent pixels that use the same taps, a panel of channels at a time.
  template <size_t kPixels>
  [[gnu::noinline]] void run_tile(std::span<const CoveredLine> inputs, Taps taps, float* output) const {
    const size_t channels = channels_;
    const size_t pixel_step = width_.stride * channels;
    const size_t input_step = width_.dilation * channels;
    const ptrdiff_t tap_step = tap_step_;
    for (size_t channel = 0; channel < channels; channel += kPanelColumns) {
      const float* panel = filters_.panel(channel);
      // A last panel of four channels or fewer reads them twice, rather than too far past the input.
      const size_t upper = channels - channel > kLanes ? kLanes : 0;
      std::array<std::array<Float4, 2>, kPixels> sums;
#pragma unroll
      for (size_t pixel = 0; pixel < kPixels; ++pixel) sums[pixel] = {load(panel), load(panel + kLanes)};

      for (const CoveredLine& line : inputs) {
        const float* input = start_of(line) + (taps.position * channels) + channel;
        const float* weights = weights_at(panel, line.tap + taps.first);
        for (int32_t left = taps.count; left > 0; --left, input += input_step, weights += tap_step) {
#pragma unroll
          for (size_t pixel = 0; pixel < kPixels; ++pixel) {
            const float* values = input + (pixel * pixel_step);
            sums[pixel][0] = multiply_add(load(values), load(weights), sums[pixel][0]);
            sums[pixel][1] = multiply_add(load(values + upper), load(weights + kLanes), sums[pixel][1]);
          }
        }
      }

#pragma unroll
      for (size_t pixel = 0; pixel < kPixels; ++pixel) {
        float* to = output + (pixel * channels) + channel;
        simd::store(to, sums[pixel][0], channels - channel);
        if (upper != 0) simd::store(to + kLanes, sums[pixel][1], channels - channel - kLanes);
      }
    }
  }

  const Convolution& convolution_;
  WindowAxis width_;
  const PackedMatrix& filters_;
  size_t channels_;
  size_t line_floats_;
  // Within a panel, which starts with the biases.
  size_t first_tap_;
  ptrdiff_t tap_step_;
};

}  // namespace

void convolve_depthwise(const Convolution& convolution, const PackedMatrix& filters, bool is_flipped) {
  Depthwise(convolution, filters, is_flipped).run();
}

}  // namespace torchlet::kernels
