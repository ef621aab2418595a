#include "kernels/convolution_planar.h"

#include <algorithm>

#include "kernels/parallel.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;

constexpr size_t kStripVectors = 8;
constexpr size_t kStripPixels = kStripVectors * kLanes;

// Adjacent results of one channel. A vector holds four pixels, and `offsets` has each weight's place in a window.
void convolve_strip(const float* input, size_t stride, std::span<const size_t> offsets, const float* filter, float bias,
                    float* output) {
  if (stride > 1) {
    for (size_t pixel = 0; pixel < kStripPixels; pixel += kLanes, input += kLanes * stride) {
      Float4 sum = simd::splat(bias);
      for (size_t tap = 0; tap < offsets.size(); ++tap) {
        const float* from = input + offsets[tap];
        const Float4 values = {from[0], from[stride], from[2 * stride], from[3 * stride]};
        sum = simd::multiply_add(values, simd::load_splat(filter + tap), sum);
      }
      simd::store(output + pixel, sum);
    }
    return;
  }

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

}  // namespace

bool suits_planar(const Convolution& convolution, size_t groups, bool is_planar) {
  constexpr size_t kLongLine = 4 * kStripPixels;
  const WindowAxis& width = convolution.axes[2];
  if (convolution.output_channels > groups * kLanes || width.output < kStripPixels) return false;
  if (convolution.input_channels < kLanes) return true;
  // With more channels the other kernels do well, and this one only saves reordering them.
  return is_planar && (width.stride == 1 || width.kernel == 1) && (groups == 1 || width.output >= kLongLine);
}

void convolve_planar(const Convolution& convolution, size_t groups, const float* filters, const float* bias) {
  const size_t group_inputs = convolution.input_channels / groups;
  const size_t group_outputs = convolution.output_channels / groups;
  const Vector<size_t> offsets = find_taps(convolution.axes, group_inputs, 1, 1);

  // The work goes by group, line and piece of a line. Each piece has at least one strip.
  constexpr size_t kPiecePixels = 16 * kStripPixels;
  const size_t pixels = convolution.axes[2].output;
  const size_t lines = count_windows(convolution.axes) / pixels;
  const size_t pieces = std::max<size_t>(pixels / kPiecePixels, 1);
  const uint64_t piece_cost = uint64_t{pixels / pieces} * group_outputs * offsets.size();
  parallel_for(
      convolution.batch * groups * lines * pieces, piece_cost, [&](size_t item, size_t last, size_t /*thread*/) {
        const auto& [depth, height, width] = convolution.axes;
        for (; item < last; ++item) {
          const size_t group = item / pieces / lines;  // Among the batch's.
          const size_t line = item / pieces % lines;
          const size_t begin = item % pieces * kPiecePixels;
          const size_t end = item % pieces == pieces - 1 ? pixels : begin + kPiecePixels;
          const size_t plane = (group * group_inputs * depth.input) + (line / height.output * depth.stride);
          const float* input =
              convolution.input + (((plane * height.input) + (line % height.output * height.stride)) * width.input);

          for (size_t channel = group * group_outputs; channel < (group + 1) * group_outputs; ++channel) {
            const size_t own = channel % convolution.output_channels;
            const size_t start = ((channel * lines) + line) * pixels;
            for (size_t next = begin; next < end; next += kStripPixels) {
              const size_t x = std::min(next, end - kStripPixels);  // The last strip overlaps the one before.
              convolve_strip(input + (x * width.stride), width.stride, offsets, filters + (own * offsets.size()),
                             bias != nullptr ? bias[own] : 0, convolution.output + start + x);
            }
            convolution.epilogue.apply(convolution.output, start + begin, end - begin);
          }
        }
      });
}

}  // namespace torchlet::kernels
