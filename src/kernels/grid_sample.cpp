#include "kernels/grid_sample.h"

#include <algorithm>
#include <cmath>

#include "kernels/cubic.h"
#include "kernels/simd.h"

namespace torchlet::kernels {
namespace {

using Edge = GridSampler::Edge;
using Filter = GridSampler::Filter;

struct Term {
  size_t offset;
  float weight;
};

constexpr size_t kMostPerAxis = 4;

// The elements along one axis that a point reads. Those outside are left out.
struct AxisTerms {
  std::array<Term, kMostPerAxis> terms;
  size_t count = 0;
};

// Brings a position inside, unless the edge is zeros. NaN goes to the start.
TORCHLET_INLINE float bounded(const GridSampler& sampler, float position, float size) {
  if (sampler.edge == Edge::kZeros) return position;
  if (sampler.edge == Edge::kReflection) {
    const float low = sampler.align_corners ? 0 : -0.5F;
    const float period = 2 * (sampler.align_corners ? size - 1 : size);
    const float distance = std::abs(position - low);
    const float phase = distance - (std::trunc(distance / period) * period);
    position = std::min(phase, period - phase) + low;
  }
  return position > 0 ? std::min(position, size - 1) : 0;
}

// Returns false if the weights are not numbers.
TORCHLET_INLINE bool find_terms(const GridSampler& sampler, float coordinate, float size, size_t step,
                                AxisTerms& axis) {
  axis.count = 0;
  const auto add = [&](float index, float weight) {
    if (index >= 0 && index < size) axis.terms[axis.count++] = {static_cast<int32_t>(index) * step, weight};
  };

  float position = sampler.align_corners ? (coordinate + 1) * ((size - 1) / 2) : ((coordinate + 1) * (size / 2)) - 0.5F;
  if (sampler.filter != Filter::kCubic) position = bounded(sampler, position, size);
  const float base = std::floor(position);
  const float fraction = position - base;
  if (sampler.filter == Filter::kNearest) {
    add(std::nearbyint(position), 1);
    return true;
  }
  if (sampler.filter == Filter::kLinear) {
    add(base, 1 - fraction);
    add(base + 1, fraction);
  } else {
    for (int tap = -1; tap <= 2; ++tap) {
      const auto offset = static_cast<float>(tap);
      add(bounded(sampler, base + offset, size), cubic_weight(offset - fraction, kCubicSharpness));
    }
  }
  return !std::isnan(fraction);
}

}  // namespace

void sample_grid(GridSampler sampler, const float* input, const float* points, size_t count, float* output) {
  const size_t channels = sampler.channels;
  std::array<AxisTerms, kSpatialAxes> axes;
  axes[2] = {.terms = {Term{0, 1}}, .count = 1};
  const auto& [columns, rows, planes] = axes;

  for (; count > 0; --count, output += channels) {
    bool is_number = true;
    size_t step = channels;
    for (size_t index = 0; index < sampler.spatial_dims; step *= sampler.sizes[index++]) {
      is_number &= find_terms(sampler, *points++, static_cast<float>(sampler.sizes[index]), step, axes[index]);
    }

    std::array<Term, kMostPerAxis * kMostPerAxis> terms;
    Term* end = terms.data();
    for (size_t z = 0; z < planes.count; ++z) {
      for (size_t y = 0; y < rows.count; ++y) {
        const Term line = {planes.terms[z].offset + rows.terms[y].offset,
                           planes.terms[z].weight * rows.terms[y].weight};
#pragma clang loop vectorize(disable)
        for (size_t x = 0; x < columns.count; ++x) {
          *end++ = {line.offset + columns.terms[x].offset, line.weight * columns.terms[x].weight};
        }
      }
    }

    // In PyTorch, a point that is not finite gives NaN in an image, and reads nothing in a volume.
    const simd::Float4 start = simd::splat(is_number || sampler.spatial_dims == kSpatialAxes ? 0 : NAN);
    for (size_t channel = 0; channel < channels; channel += simd::kLanes) {
      simd::Float4 sum = start;
      for (const Term* term = terms.data(); term != end; ++term) {
        sum = simd::multiply_add(simd::load(input + term->offset + channel), simd::load_splat(&term->weight), sum);
      }
      simd::store(output + channel, sum, channels - channel);
    }
  }
}

}  // namespace torchlet::kernels
