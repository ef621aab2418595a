#include "kernels/grid_sample.h"

#include <algorithm>
#include <span>

#include "kernels/cubic.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using Edge = GridSampler::Edge;
using Filter = GridSampler::Filter;
using simd::Float4;
using simd::Int4;
using simd::kLanes;

// One of the elements that a point blends. Each lane is for another point.
struct Term {
  Int4 offset;
  Float4 weight;
  Int4 is_inside;
};

constexpr size_t kMostPerAxis = 4;
using AxisTerms = std::array<Term, kMostPerAxis>;

// Reads from memory, since a register's lanes can be chosen only by constants.
template <class Vector>
Vector splat_lane(const Vector& vector, size_t lane) {
  return wasm_v128_load32_splat(reinterpret_cast<const std::byte*>(&vector) + (lane * sizeof(float)));
}

// Brings positions inside, unless the edge is zeros. NaN goes to the start.
Float4 bounded(const GridSampler& sampler, Float4 position, float size) {
  if (sampler.edge == Edge::kZeros) return position;
  if (sampler.edge == Edge::kReflection) {
    const float low = sampler.align_corners ? 0 : -0.5F;
    const float period = 2 * (sampler.align_corners ? size - 1 : size);
    const Float4 distance = simd::abs(position - low);
    const Float4 periods = wasm_f32x4_trunc(distance / period);
    const Float4 phase = distance - (periods * period);
    position = simd::at_most(phase, period - phase) + low;
  }
  return simd::at_most(simd::at_least(Float4{}, position), simd::splat(size - 1));
}

// Finds the elements along one axis, and counts them.
size_t find_terms(const GridSampler& sampler, Float4 coordinate, int32_t length, int32_t step, AxisTerms& terms) {
  const auto size = static_cast<float>(length);
  Float4 position =
      sampler.align_corners ? (coordinate + 1) * ((size - 1) / 2) : ((coordinate + 1) * (size / 2)) - 0.5F;
  if (sampler.filter != Filter::kCubic) position = bounded(sampler, position, size);
  Float4 first = wasm_f32x4_floor(position);
  const Float4 fraction = position - first;

  size_t count = 1;
  if (sampler.filter == Filter::kNearest) {
    first = simd::nearest(position);
    terms[0].weight = simd::splat(1);
  } else if (sampler.filter == Filter::kLinear) {
    count = 2;
    terms[0].weight = 1 - fraction;
    terms[1].weight = fraction;
  } else {
    count = kMostPerAxis;
    first -= 1;
    terms[0].weight = cubic_weight_far(1 + fraction, kCubicSharpness);
    terms[1].weight = cubic_weight_near(fraction, kCubicSharpness);
    terms[2].weight = cubic_weight_near(1 - fraction, kCubicSharpness);
    terms[3].weight = cubic_weight_far(2 - fraction, kCubicSharpness);
  }

  for (size_t tap = 0; tap < count; ++tap, first += 1) {
    const Float4 place = sampler.filter == Filter::kCubic ? bounded(sampler, first, size) : first;
    const Int4 index = wasm_i32x4_trunc_sat_f32x4(place);
    terms[tap].is_inside = (place >= 0) & (index < length);
    terms[tap].offset = (index & terms[tap].is_inside) * step;
    // In PyTorch, a point that is not finite gives NaN in an image, and reads nothing in a volume.
    if (sampler.spatial_dims == kSpatialAxes)
      terms[tap].weight = wasm_v128_and(terms[tap].weight, terms[tap].is_inside);
  }
  return count;
}

}  // namespace

void sample_grid(GridSampler sampler, const float* input, const float* points, size_t count, float* output) {
  const size_t channels = sampler.channels;
  const size_t rank = sampler.spatial_dims;
  for (size_t first = 0; first < count; first += kLanes) {
    const size_t lanes = std::min(kLanes, count - first);

    // Each axis multiplies the list of terms in place, from its end.
    std::array<Term, kMostPerAxis * kMostPerAxis> terms;
    terms[0] = {Int4{}, simd::splat(1), ~Int4{}};
    size_t term_count = 1;
    auto step = static_cast<int32_t>(channels);
    for (size_t axis = 0; axis < rank; step *= sampler.sizes[axis++]) {
      const auto at = [&](size_t lane) { return points[((first + std::min(lane, lanes - 1)) * rank) + axis]; };
      AxisTerms along;
      const size_t taps = find_terms(sampler, Float4{at(0), at(1), at(2), at(3)}, sampler.sizes[axis], step, along);
      for (size_t index = term_count; index-- > 0;) {
        const Term old = terms[index];
        for (size_t tap = 0; tap < taps; ++tap) {
          terms[(index * taps) + tap] = {old.offset + along[tap].offset, old.weight * along[tap].weight,
                                         old.is_inside & along[tap].is_inside};
        }
      }
      term_count *= taps;
    }

    // An element that is outside is masked, since it may be NaN.
    if (channels == 1) {
      Float4 sum{};
      for (const auto& [offset, weight, is_inside] : std::span(terms.data(), term_count)) {
        const Float4 values = {input[offset[0]], input[offset[1]], input[offset[2]], input[offset[3]]};
        sum = simd::multiply_add(wasm_v128_and(values, is_inside), weight, sum);
      }
      simd::store(output + first, sum, lanes);
      continue;
    }

    // Now a vector holds one point's channels.
    for (size_t lane = 0; lane < lanes; ++lane, output += channels) {
      for (size_t channel = 0; channel < channels; channel += kLanes) {
        Float4 sum{};
        for (const Term& term : std::span(terms.data(), term_count)) {
          const Float4 values = simd::load(input + splat_lane(term.offset, lane)[0] + channel);
          const Int4 mask = splat_lane(term.is_inside, lane);
          const Float4 weight = splat_lane(term.weight, lane);
          sum = simd::multiply_add(wasm_v128_and(values, mask), weight, sum);
        }
        simd::store(output + channel, sum, channels - channel);
      }
    }
  }
}

}  // namespace torchlet::kernels
