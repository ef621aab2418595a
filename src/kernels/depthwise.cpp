#include "kernels/depthwise.h"

#include <algorithm>

#include "kernels/parallel.h"
#include "kernels/parts.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;
using simd::multiply_add;

constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;
constexpr size_t kSide = 3;
// The pixels or panels in a tile: enough sums to hide a multiply-add's latency.
constexpr int32_t kTileParts = 4;
// Keeps two threads' lists of lines out of one cache line.
constexpr size_t kLineGap = 8;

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
        tap_step_(is_flipped ? -static_cast<ptrdiff_t>(kPanelColumns) : static_cast<ptrdiff_t>(kPanelColumns)),
        only_clamps_(convolution.epilogue.residual == nullptr && !convolution.epilogue.activation.is_gate()),
        low_(simd::splat(only_clamps_ ? convolution.epilogue.activation.low : -simd::kInfinity)),
        high_(simd::splat(only_clamps_ ? convolution.epilogue.activation.high : simd::kInfinity)) {}

  void run() const {
    const auto& [depth, height, width] = convolution_.axes;
    const size_t most_covered = static_cast<size_t>(depth.kernel) * height.kernel;
    const Buffer covered = Buffer::of<CoveredLine>(static_cast<int64_t>(thread_count()) * (most_covered + kLineGap));
    const Buffer zeros = is_three_by_three() ? Buffer::of<float>(line_floats_) : Buffer();
    std::fill_n(zeros.data(), zeros.size(), std::byte{});

    // A long line, which may be the only one, goes in pieces.
    constexpr int32_t kPiecePixels = 128;
    constexpr uint64_t kMemoryCost = 8;
    const int32_t piece = is_three_by_three() ? width.output : std::min(width.output, kPiecePixels);
    const size_t pieces = divide_up(width.output, piece);
    parallel_for(convolution_.batch * depth.output * height.output * pieces,
                 (filters_.depth() + kMemoryCost) * piece * channels_, [&](size_t item, size_t end, size_t thread) {
                   auto* own = covered.data<CoveredLine>() + (thread * (most_covered + kLineGap));
                   for (; item < end; ++item) {
                     const auto x = static_cast<int32_t>(item % pieces * piece);
                     run_line(item / pieces, x, x + std::min(piece, width_.output - x), own, zeros.data<float>());
                   }
                 });
  }

 private:
  // `zeros` is a line of them if the filters are for `slide`, which takes the whole line, and otherwise null.
  void run_line(size_t line, int32_t begin, int32_t end, CoveredLine* covered, const float* zeros) const {
    const std::span<const CoveredLine> inputs(covered, find_covered_lines(convolution_.axes, line, covered));
    const size_t floats = width_.output * channels_;
    float* output = convolution_.output + (line * floats);
    if (zeros == nullptr) {
      run_tiles(inputs, begin, end, output);
    } else {
      std::array<const float*, kSide> rows = {zeros, zeros, zeros};
      for (const CoveredLine& input : inputs) rows[input.tap / kSide] = start_of(input);
      for (size_t channel = 0; channel < channels_; channel += kLanes) slide(rows, channel, output + channel);
    }
    if (!only_clamps_)
      convolution_.epilogue.apply(convolution_.output, (line * floats) + (begin * channels_),
                                  (end - begin) * channels_);
  }

  Float4 clamp(Float4 sum) const { return simd::at_most(simd::at_least(sum, low_), high_); }
  const float* start_of(const CoveredLine& input) const { return convolution_.input + (input.line * line_floats_); }
  const float* weights_at(const float* bias, size_t tap) const {
    return bias + first_tap_ + (static_cast<ptrdiff_t>(tap) * tap_step_);
  }

  bool is_three_by_three() const {
    return filters_.depth() == kSide * kSide && width_.kernel == kSide && width_.dilation == 1 && width_.stride == 1 &&
           (width_.padding == 0 || width_.padding == 1) && width_.input >= kSide &&
           width_.output == width_.input + (2 * width_.padding) - kSide + 1;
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
    Float4 advanced = add_column(at, 1, started);
    started = add_column(at, 0, bias);
    for (at += step; at < end; at += step, output += step) {
      const Float4 finished = add_column(at, 2, advanced);
      advanced = add_column(at, 1, started);
      started = add_column(at, 0, bias);
      simd::store(output, clamp(finished), lanes);
    }
    if (is_padded) simd::store(output, clamp(advanced), lanes);
  }

  void run_tiles(std::span<const CoveredLine> inputs, int32_t begin, int32_t end, float* output) const {
    constexpr size_t kTileChannels = kTileParts * kPanelColumns;
    const size_t whole = channels_ / kTileChannels * kTileChannels;
    const auto is_inside = [&](int32_t x) { return x < end && width_.taps(x).count == width_.kernel; };
    for (int32_t x = begin; x < end;) {
      float* pixel = output + (x * channels_);
      const bool has_neighbours = is_inside(x) && is_inside(x + kTileParts - 1);
      if (has_neighbours) {
        run_tile<kTileParts, 1>(inputs, width_.taps(x), pixel, 0, channels_);
      } else {
        run_tile<1, kTileParts>(inputs, width_.taps(x), pixel, 0, whole);
        run_tile<1, 1>(inputs, width_.taps(x), pixel, whole, channels_);
      }
      x += has_neighbours ? kTileParts : 1;
    }
  }

  // Adjacent pixels that use the same taps, by adjacent panels of channels, which are whole if there are several.
  template <size_t kPixels, size_t kPanels>
  [[gnu::noinline]] void run_tile(std::span<const CoveredLine> inputs, Taps taps, float* output, size_t channel,
                                  size_t end) const {
    constexpr size_t kParts = kPixels * kPanels;
    const size_t channels = channels_;
    const size_t input_step = taps.count > 1 ? width_.dilation * channels : 0;
    const ptrdiff_t tap_step = tap_step_;
    // From each pixel or panel to the next.
    const size_t input_part = kPanels > 1 ? kPanelColumns : width_.stride * channels;
    const size_t weight_part = kPanels > 1 ? filters_.panel_floats() : 0;
    const size_t output_part = kPanels > 1 ? kPanelColumns : channels;

    for (; channel < end; channel += kPanels * kPanelColumns) {
      const float* panel = filters_.panel(channel);
      const size_t lanes = kPanels > 1 ? kPanelColumns : channels - channel;
      // A last panel of four channels or fewer reads them twice, rather than too far past the input.
      const size_t upper = lanes > kLanes ? kLanes : 0;
      std::array<std::array<Float4, 2>, kParts> sums;
#pragma unroll
      for (size_t part = 0; part < kParts; ++part) {
        sums[part] = {load(panel + (part * weight_part)), load(panel + (part * weight_part) + kLanes)};
      }

      for (const CoveredLine& line : inputs) {
        const float* input = start_of(line) + (taps.position * channels) + channel;
        const float* weights = weights_at(panel, line.tap + taps.first);
        for (int32_t left = taps.count; left > 0; --left, input += input_step, weights += tap_step) {
#pragma unroll
          for (size_t part = 0; part < kParts; ++part) {
            const float* values = input + (part * input_part);
            const float* own = weights + (part * weight_part);
            sums[part][0] = multiply_add(load(values), load(own), sums[part][0]);
            sums[part][1] = multiply_add(load(values + upper), load(own + kLanes), sums[part][1]);
          }
        }
      }

#pragma unroll
      for (size_t part = 0; part < kParts; ++part) {
        float* to = output + (part * output_part) + channel;
        simd::store(to, clamp(sums[part][0]), lanes);
        if (upper != 0) simd::store(to + kLanes, clamp(sums[part][1]), lanes - kLanes);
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
  // The loops have registers to spare only for a clamp. Any other epilogue follows on each line, while it is in cache.
  bool only_clamps_;
  Float4 low_;
  Float4 high_;
};

}  // namespace

void convolve_depthwise(const Convolution& convolution, const PackedMatrix& filters, bool is_flipped) {
  Depthwise(convolution, filters, is_flipped).run();
}

}  // namespace torchlet::kernels
