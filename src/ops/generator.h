// The one source of randomness.
#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace torchlet::ops {

/// Takes the next seed from the global generator. Each random op runs on a stream of its own from such a seed.
uint64_t reserve_seed();

/// Puts the global generator back as it was, for work that must not disturb it.
class GeneratorCheckpoint {
 public:
  GeneratorCheckpoint();
  ~GeneratorCheckpoint();
  GeneratorCheckpoint(const GeneratorCheckpoint&) = delete;
  GeneratorCheckpoint& operator=(const GeneratorCheckpoint&) = delete;

 private:
  uint64_t state_;
};

/// How to fill float32 elements: `shift + scale × x`, with x drawn from the distribution.
struct Distribution {
  enum class Kind : uint8_t { kUniform, kNormal };
  Kind kind = Kind::kUniform;
  float shift = 0;
  float scale = 0;

  static Distribution uniform(double from, double to) {
    return {Kind::kUniform, static_cast<float>(from), static_cast<float>(to - from)};
  }
  static Distribution normal(double mean, double deviation) {
    return {Kind::kNormal, static_cast<float>(mean), static_cast<float>(deviation)};
  }
  static Distribution constant(double value) { return uniform(value, value); }
};

/// A float32 tensor that is drawn at its first read, from a seed reserved now: most weights are overwritten unread.
/// With `zero_row`, that slice of the first dimension is zero.
Tensor draw_lazily(const Dims& shape, Distribution distribution, int64_t zero_row = -1);

}  // namespace torchlet::ops
