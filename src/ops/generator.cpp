#include "ops/generator.h"

#include <algorithm>

#include "kernels/random.h"
#include "ops/generator.gen.h"

namespace torchlet::ops {
namespace {

// A fixed first seed, as in PyTorch's C++ API. The JavaScript package seeds it afresh at start-up.
uint64_t next_seed = 0;

struct Draw final : Storage::Source {
  Draw(Distribution distribution, int64_t zero_start, int64_t zero_count)
      : distribution(distribution), zero_start(zero_start), zero_count(zero_count) {}

  void fill(std::byte* destination, size_t size) override {
    const std::span values(reinterpret_cast<float*>(destination), size / sizeof(float));
    kernels::Random random(seed);
    if (distribution.kind == Distribution::Kind::kNormal) {
      random.fill_normal(values, distribution.shift, distribution.scale);
    } else {
      random.fill_uniform(values, distribution.shift, distribution.scale);
    }
    std::fill_n(values.data() + zero_start, zero_count, 0.0F);
  }

  Distribution distribution;
  int64_t zero_start;
  int64_t zero_count;
  uint64_t seed = reserve_seed();
};

}  // namespace

uint64_t reserve_seed() { return next_seed = kernels::Random(~next_seed).bits(); }

GeneratorCheckpoint::GeneratorCheckpoint() : state_(next_seed) {}

GeneratorCheckpoint::~GeneratorCheckpoint() { next_seed = state_; }

Tensor draw_lazily(const Dims& shape, Distribution distribution, int64_t zero_row) {
  const int64_t zero_count = zero_row < 0 ? 0 : shape.slice(1).product();
  return Tensor::deferred(shape, DType::kFloat32, make_ref<Draw>(distribution, zero_row * zero_count, zero_count));
}

/// Seeds random numbers, dropout and the initial weights of new modules. The numbers are not PyTorch's own.
TORCHLET_OP("manual_seed(int seed) -> ()", torch)
void manual_seed(int64_t seed) { next_seed = static_cast<uint64_t>(seed); }

}  // namespace torchlet::ops
