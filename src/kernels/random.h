#pragma once

#include <cstdint>
#include <span>

namespace torchlet::kernels {

/// The SplitMix64 generator: one word of state, so a seed is cheap to reserve and to keep.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    state_ += 0x9e3779b97f4a7c15U;
    uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31U);
  }

  /// From 0 to `count` - 1.
  uint64_t below(uint64_t count) { return bits() % count; }

  /// These fill `values` with `shift + scale × x`, where x is uniform in [0, 1), or standard normal.
  void fill_uniform(std::span<float> values, float shift, float scale);
  void fill_normal(std::span<float> values, float shift, float scale);

 private:
  uint64_t state_;
};

}  // namespace torchlet::kernels
