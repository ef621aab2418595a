#include "kernels/normalization.h"

#include <algorithm>
#include <cmath>

#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;
using simd::multiply_add;

// Sums `term(at)` over a row, in floats within a block and in a double across blocks.
template <class Term>
TORCHLET_INLINE double sum_terms(size_t count, Term term) {
  constexpr size_t kBlock = 512;
  double total = 0;
  for (size_t at = 0; at < count;) {
    const size_t end = std::min(at + kBlock, count);
    Float4 even{};
    Float4 odd{};
    for (; at + (4 * kLanes) <= end; at += 4 * kLanes) {
      even += term(at) + term(at + kLanes);
      odd += term(at + (2 * kLanes)) + term(at + (3 * kLanes));
    }
    for (; at < end; at += kLanes) even += simd::first_lanes(term(at), end - at, 0);
    total += simd::sum_lanes(even + odd);
  }
  return total;
}

double sum_of_squares(const float* row, size_t count, float centre) {
  return sum_terms(count, [=](size_t at) {
    const Float4 deviation = load(row + at) - centre;
    return deviation * deviation;
  });
}

Float4 load_or(const float* values, size_t at, float absent) {
  return values != nullptr ? load(values + at) : simd::splat(absent);
}

}  // namespace

Moments row_moments(const float* row, size_t count) {
  // Summing differences from the first value makes the mean of a constant row exact.
  const float origin = count > 0 && std::isfinite(row[0]) ? row[0] : 0;
  const double share = 1.0 / count;
  const double mean = origin + (sum_terms(count, [=](size_t at) { return load(row + at) - origin; }) * share);
  const auto centre = static_cast<float>(mean);
  return {mean, std::max((sum_of_squares(row, count, centre) * share) - ((mean - centre) * (mean - centre)), 0.0)};
}

void column_moments(const float* matrix, size_t rows, size_t columns, Moments* moments) {
  // Each block is summed about its own first row, so little cancels, and is merged in doubles about the very first.
  constexpr size_t kBlockRows = 64;
  std::fill_n(moments, columns, Moments{});
  for (size_t row = 0; row < rows; row += kBlockRows) {
    const size_t count = std::min(kBlockRows, rows - row);
    for (size_t column = 0; column < columns; column += kLanes) {
      const float* first = matrix + (row * columns) + column;
      const Float4 origin = load(first);
      Float4 sum{};
      Float4 squares{};
      for (size_t index = 1; index < count; ++index) {
        const Float4 deviation = load(first + (index * columns)) - origin;
        sum += deviation;
        squares += deviation * deviation;
      }
      for (size_t lane = 0; lane < std::min(kLanes, columns - column); ++lane) {
        const double offset = static_cast<double>(first[lane]) - matrix[column + lane];
        moments[column + lane].mean += (offset * count) + sum[lane];
        moments[column + lane].variance += squares[lane] + (offset * ((2.0 * sum[lane]) + (offset * count)));
      }
    }
  }

  for (size_t column = 0; column < columns; ++column) {
    const double offset = moments[column].mean / rows;
    moments[column] = {matrix[column] + offset, std::max((moments[column].variance / rows) - (offset * offset), 0.0)};
  }
}

void normalize_rows(const RowNormalization& normalization, size_t rows, const float* input, float* output) {
  const auto [length, epsilon, weight, bias, is_centred] = normalization;
  for (; rows > 0; --rows, input += length, output += length) {
    const auto [mean, variance] =
        is_centred ? row_moments(input, length) : Moments{0, sum_of_squares(input, length, 0) / length};
    const auto centre = static_cast<float>(mean);
    const float scale = 1 / std::sqrt(static_cast<float>(variance + epsilon));
    const Float4 correction = simd::splat(static_cast<float>(centre - mean) * scale);
    for (size_t at = 0; at < length; at += kLanes) {
      const Float4 value = multiply_add(load(input + at) - centre, simd::splat(scale), correction);
      simd::store(output + at, multiply_add(value, load_or(weight, at, 1), load_or(bias, at, 0)), length - at);
    }
  }
}

void transform_channels(const ChannelTransform& transform, size_t outer, size_t inner, const float* input,
                        float* output) {
  const auto [channels, centres, scales, shifts] = transform;
  const auto apply = [&](size_t at, size_t count, Float4 centre, Float4 scale, Float4 shift) {
    simd::store(output + at, multiply_add(load(input + at) - centre, scale, shift), count);
  };

  if (inner == 1) {
    for (; outer > 0; --outer, input += channels, output += channels) {
      for (size_t at = 0; at < channels; at += kLanes) {
        apply(at, channels - at, load(centres + at), load(scales + at), load_or(shifts, at, 0));
      }
    }
    return;
  }
  for (; outer > 0; --outer) {
    for (size_t channel = 0; channel < channels; ++channel, input += inner, output += inner) {
      const Float4 centre = simd::load_splat(centres + channel);
      const Float4 scale = simd::load_splat(scales + channel);
      const Float4 shift = simd::splat(shifts != nullptr ? shifts[channel] : 0);
      size_t at = 0;
      for (; at + (2 * kLanes) <= inner; at += 2 * kLanes) {
        apply(at, kLanes, centre, scale, shift);
        apply(at + kLanes, kLanes, centre, scale, shift);
      }
      for (; at < inner; at += kLanes) apply(at, inner - at, centre, scale, shift);
    }
  }
}

void find_scales(size_t channels, const float* variance, const float* weight, float epsilon, float* scales) {
  for (size_t at = 0; at < channels; at += kLanes) {
    simd::store(scales + at, load_or(weight, at, 1) / simd::sqrt(load(variance + at) + epsilon), channels - at);
  }
}

}  // namespace torchlet::kernels
