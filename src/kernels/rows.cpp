#include "kernels/rows.h"

#include <algorithm>
#include <cmath>

#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kLanes;
using simd::load;

// Sums `term(at)` over a row, in floats within a block and in a double across blocks.
template <class Term>
TORCHLET_INLINE double sum_terms(size_t count, Term term) {
  constexpr size_t kBlock = 256;
  double total = 0;
  for (size_t at = 0; at < count;) {
    const size_t end = std::min(at + kBlock, count);
    Float4 even{};
    Float4 odd{};
    for (; at + (2 * kLanes) <= end; at += 2 * kLanes) {
      even += term(at);
      odd += term(at + kLanes);
    }
    for (; at < end; at += kLanes) even += simd::first_lanes(term(at), end - at, 0);
    total += simd::sum_lanes(even + odd);
  }
  return total;
}

}  // namespace

Moments row_moments(const float* row, size_t count) {
  // Summing differences from the first value makes the mean of a constant row exact.
  const float origin = count > 0 && std::isfinite(row[0]) ? row[0] : 0;
  const double mean = origin + (sum_terms(count, [=](size_t at) { return load(row + at) - origin; }) / count);
  const auto centre = static_cast<float>(mean);
  const double squares = sum_terms(count, [=](size_t at) {
    const Float4 deviation = load(row + at) - centre;
    return deviation * deviation;
  });
  return {mean, std::max((squares / count) - ((mean - centre) * (mean - centre)), 0.0)};
}

void normalize_row(const float* row, size_t count, double epsilon, const float* weight, const float* bias,
                   float* output) {
  const auto [mean, variance] = row_moments(row, count);
  const auto centre = static_cast<float>(mean);
  const auto remainder = static_cast<float>(mean - centre);
  const auto scale = static_cast<float>(1 / std::sqrt(variance + epsilon));
  for (size_t at = 0; at < count; at += kLanes) {
    Float4 value = (load(row + at) - centre - remainder) * scale;
    if (weight != nullptr) value *= load(weight + at);
    if (bias != nullptr) value += load(bias + at);
    simd::store(output + at, value, count - at);
  }
}

}  // namespace torchlet::kernels
