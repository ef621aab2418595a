#include "kernels/convolution_planar.h"

#include <algorithm>

#include "kernels/convolution_windows.h"
#include "kernels/parallel.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

constexpr size_t kMostOutputs = 4;
constexpr size_t kStripVectors = 8;
constexpr size_t kStripPixels = kStripVectors * kLanes;

// A vector holds four adjacent pixels of one channel, and `offsets` has each weight's place in a window.
void convolve_strip(const float* input, std::span<const size_t> offsets, const float* filter, float bias,
                    float* output) {
  std::array<Float4, kStripVectors> sums;
#pragma unroll
  for (size_t at = 0; at < kStripVectors; ++at) sums[at] = simd::splat(bias);
  for (const size_t offset : offsets) {
    const Float4 weight = simd::load_splat(filter++);
#pragma unroll
    for (size_t at = 0; at < kStripVectors; ++at) {
      sums[at] = simd::multiply_add(simd::load(input + offset + (at * kLanes)), weight, sums[at]);
    }
  }
#pragma unroll
  for (size_t at = 0; at < kStripVectors; ++at) simd::store(output + (at * kLanes), sums[at]);
}

// With a stride, gathering the pixels costs more than multiplying them, so they serve all of a group's channels at
// once.
void convolve_strided(const float* input, size_t stride, std::span<const size_t> offsets, const float* filters,
                      const float* biases, size_t channels, float* output, size_t channel_floats) {
  std::array<Float4, kMostOutputs> sums;
#pragma unroll
  for (size_t at = 0; at < kMostOutputs; ++at) sums[at] = simd::load_splat(biases + at);
  for (const size_t offset : offsets) {
    const float* from = input + offset;
    const Float4 values = {from[0], from[stride], from[2 * stride], from[3 * stride]};
#pragma unroll
    for (size_t at = 0; at < kMostOutputs; ++at) {
      if (at < channels)
        sums[at] = simd::multiply_add(values, simd::load_splat(filters + (at * offsets.size())), sums[at]);
    }
    ++filters;
  }
#pragma unroll
  for (size_t at = 0; at < kMostOutputs; ++at) {
    if (at < channels) simd::store(output + (at * channel_floats), sums[at]);
  }
}

}  // namespace

bool suits_planar(const Convolution& convolution, size_t groups, bool is_planar) {
  constexpr size_t kLongLine = 4 * kStripPixels;
  const WindowAxis& width = convolution.axes[2];
  if (width.output < kStripPixels) return false;
  // With so little to sum, reordering the results would take longer than making them.
  const size_t depth = convolution.input_channels / groups * count_taps(convolution.axes);
  if (is_planar && width.stride == 1 && depth <= kLanes) return true;

  if (convolution.output_channels > groups * kMostOutputs) return false;
  if (convolution.input_channels < kLanes) return true;
  // With more channels the other kernels do well, and this one only saves reordering them.
  return is_planar && (width.stride == 1 || width.kernel == 1) &&
         (groups < convolution.input_channels || width.output >= kLongLine);
}

void convolve_planar(const Convolution& convolution, size_t groups, const float* filters, const float* bias) {
  const size_t group_inputs = convolution.input_channels / groups;
  const size_t channels = convolution.output_channels / groups;
  const Vector<size_t> taps = find_taps(convolution.axes, group_inputs, 1, 1);
  const std::span<const size_t> offsets = taps;

  // The work goes by group, line and piece of a line. Each piece has at least one strip.
  constexpr size_t kPiecePixels = 16 * kStripPixels;
  const size_t positions = count_windows(convolution.axes);
  const size_t pixels = convolution.axes[2].output;
  const size_t lines = positions / pixels;
  const size_t pieces = std::max<size_t>(pixels / kPiecePixels, 1);
  const auto run_piece = [=, &convolution](size_t group, size_t line, size_t begin, size_t end) {
    static constexpr std::array<float, kMostOutputs> kNoBias{};
    const auto& [depth, height, width] = convolution.axes;
    const size_t stride = width.stride;
    const size_t plane = (group * group_inputs * depth.input) + (line / height.output * depth.stride);
    const float* input =
        convolution.input + (((plane * height.input) + (line % height.output * height.stride)) * width.input);
    const float* weights = filters + (group % groups * channels * offsets.size());
    const float* biases = bias != nullptr ? bias + (group % groups * channels) : kNoBias.data();
    const size_t start = (group * channels * positions) + (line * pixels);
    float* output = convolution.output + start;

    // The last step overlaps the one before.
    for (size_t next = begin; stride > 1 && next < end; next += kLanes) {
      const size_t x = std::min(next, end - kLanes);
      convolve_strided(input + (x * stride), stride, offsets, weights, biases, channels, output + x, positions);
    }
    for (size_t channel = 0; channel < channels; ++channel) {
      for (size_t next = begin; stride == 1 && next < end; next += kStripPixels) {
        const size_t x = std::min(next, end - kStripPixels);
        convolve_strip(input + x, offsets, weights + (channel * offsets.size()), bias != nullptr ? biases[channel] : 0,
                       output + (channel * positions) + x);
      }
      convolution.epilogue.apply(convolution.output, start + (channel * positions) + begin, end - begin);
    }
  };

  const uint64_t piece_cost = uint64_t{pixels / pieces} * channels * offsets.size();
  parallel_for(convolution.batch * groups * lines * pieces, piece_cost,
               [=](size_t item, size_t last, size_t /*thread*/) {
                 for (; item < last; ++item) {
                   const size_t begin = item % pieces * kPiecePixels;
                   const size_t end = item % pieces == pieces - 1 ? pixels : begin + kPiecePixels;
                   run_piece(item / pieces / lines, item / pieces % lines, begin, end);
                 }
               });
}

}  // namespace torchlet::kernels
