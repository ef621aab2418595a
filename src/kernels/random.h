#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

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

  /// In [0, 1).
  float uniform() { return static_cast<float>(static_cast<int32_t>(bits() >> 40U)) * 0x1p-24F; }

  /// Standard normal, by the Box-Muller transform.
  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }

 private:
  uint64_t state_;
};

}  // namespace torchlet::kernels
