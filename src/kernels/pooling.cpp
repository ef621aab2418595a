#include "kernels/pooling.h"

#include <algorithm>

#include "kernels/simd.h"
#include "kernels/window.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::Int4;
using simd::kLanes;

// Steps through every window of the batch, listing the positions in each.
class WindowWalk {
 public:
  explicit WindowWalk(const Pooling& pooling) : axes_(pooling.axes), channels_(pooling.channels), left_(pooling.batch) {
    size_t largest = 1;
    for (const ResampledAxis& axis : axes_) {
      sample_size_ *= axis.input;
      left_ *= axis.reaches.size();
      // An axis whose windows are all empty clears the list only after the earlier axes have filled it.
      largest *= std::max<size_t>(std::ranges::max(axis.reaches, {}, &Reach::count).count, 1);
    }
    buffer_ = Buffer::of<int32_t>(largest);
  }

  // Moves to the next window, which is at first the first, if there is one.
  [[gnu::noinline]] bool advance() {
    if (left_ == 0) return false;
    --left_;
    if (std::exchange(has_started_, true)) step();

    // Each axis multiplies the list in place, from its end.
    auto* positions = buffer_.data<int32_t>();
    positions[0] = 0;
    first_position_ = 0;
    count_ = 1;
    weight_ = 1;
    for (size_t index = 0; index < axes_.size(); ++index) {
      const ResampledAxis& axis = axes_[index];
      const Reach& reach = axis.reaches[place_[index]];
      for (size_t old = count_; old-- > 0;) {
        const size_t first = (positions[old] * axis.input) + reach.first;
#pragma clang loop vectorize(disable)
        for (size_t tap = 0; tap < reach.count; ++tap) {
          positions[(old * reach.count) + tap] = static_cast<int32_t>(first + (tap * axis.dilation));
        }
      }
      first_position_ = (first_position_ * axis.input) + reach.first;
      count_ *= reach.count;
      weight_ *= reach.weight;
    }
    return true;
  }

  std::span<const int32_t> positions() const { return {buffer_.data<int32_t>(), count_}; }
  // Even a window with no positions has this.
  int32_t first_position() const { return static_cast<int32_t>(first_position_); }
  // Where a position's first channel is in the input.
  size_t offset(int32_t position) const { return (sample_start_ + position) * channels_; }
  double weight() const { return weight_; }

 private:
  void step() {
    for (size_t index = axes_.size(); index-- > 0;) {
      if (++place_[index] < axes_[index].reaches.size()) return;
      place_[index] = 0;
    }
    sample_start_ += sample_size_;
  }

  std::span<const ResampledAxis> axes_;
  size_t channels_;
  size_t left_;
  bool has_started_ = false;
  size_t sample_size_ = 1;
  size_t sample_start_ = 0;
  std::array<size_t, kSpatialAxes> place_{};
  Buffer buffer_;
  size_t first_position_ = 0;
  size_t count_ = 0;
  double weight_ = 1;
};

}  // namespace

// A vector holds four channels of one position.
void pool_with_indices(const Pooling& pooling, const float* input, float* maxima, int64_t* indices) {
  const size_t channels = pooling.channels;
  for (WindowWalk walk(pooling); walk.advance(); maxima += channels, indices += channels) {
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      Float4 best = simd::splat(-simd::kInfinity);
      Int4 where = Int4{} + walk.first_position();
      for (const int32_t position : walk.positions()) {
        const Float4 values = simd::load(input + walk.offset(position) + channel);
        const Int4 wins = (values > best) | simd::is_nan(values);
        best = wins ? values : best;
        where = wins ? Int4{} + position : where;
      }
      simd::store(maxima + channel, best, channels - channel);
#pragma unroll
      for (size_t lane = 0; lane < kLanes; ++lane) {
        if (channel + lane < channels) indices[channel + lane] = where[lane];
      }
    }
  }
}

[[clang::minsize]] void pool_integer_maxima(const Pooling& pooling, const int64_t* input, int64_t lowest,
                                            int64_t* maxima, int64_t* indices) {
  for (WindowWalk walk(pooling); walk.advance();) {
    for (size_t channel = 0; channel < pooling.channels; ++channel, ++maxima, ++indices) {
      *maxima = lowest;
      *indices = walk.first_position();
      for (const int32_t position : walk.positions()) {
        const int64_t value = input[walk.offset(position) + channel];
        if (value <= *maxima) continue;
        *maxima = value;
        *indices = position;
      }
    }
  }
}

[[clang::minsize]] void pool_integer_means(const Pooling& pooling, const int64_t* input, int64_t* means) {
  for (WindowWalk walk(pooling); walk.advance();) {
    const auto divisor = static_cast<int64_t>(walk.weight());
    for (size_t channel = 0; channel < pooling.channels; ++channel) {
      uint64_t sum = 0;
      for (const int32_t position : walk.positions()) sum += input[walk.offset(position) + channel];
      // Dividing the lowest integer by -1 would trap.
      *means++ = divisor == -1 ? static_cast<int64_t>(-sum) : static_cast<int64_t>(sum) / divisor;
    }
  }
}

}  // namespace torchlet::kernels
