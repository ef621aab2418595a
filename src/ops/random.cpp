// Ops that draw random numbers.
#include "kernels/random.h"

#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/generator.h"
#include "ops/random.gen.h"

namespace torchlet::ops {
namespace {

Tensor draw(const Dims& size, Distribution distribution, std::optional<DType> dtype) {
  TORCHLET_CHECK(dtype.value_or(DType::kFloat32) == DType::kFloat32, "dtype must be float32, got {}", *dtype);
  Tensor result = draw_lazily(size, distribution);
  result.storage().data();
  return result;
}

}  // namespace

/// Random numbers, uniform in [0, 1).
TORCHLET_OP("rand(SymInt[] size, *, Generator? generator=None, $FACTORY) -> Tensor", torch)
Tensor rand(const Dims& size, std::optional<DType> dtype) { return draw(size, Distribution::uniform(0, 1), dtype); }

/// Random numbers from the standard normal distribution.
TORCHLET_OP("randn(SymInt[] size, *, Generator? generator=None, $FACTORY) -> Tensor", torch)
Tensor randn(const Dims& size, std::optional<DType> dtype) { return draw(size, Distribution::normal(0, 1), dtype); }

/// Fills this tensor with random numbers, uniform in [from, to).
TORCHLET_OP("uniform_(Tensor(a!) self, float from=0, float to=1, *, Generator? generator=None) -> Tensor(a!)", method)
Tensor uniform_(const Tensor& self, double from, double to) {
  TORCHLET_CHECK(from <= to, "from must not exceed to, got {} and {}", from, to);
  return assign(self, draw(self.shape(), Distribution::uniform(from, to), self.dtype()));
}

/// Fills this tensor with random numbers from a normal distribution.
TORCHLET_OP("normal_(Tensor(a!) self, float mean=0, float std=1, *, Generator? generator=None) -> Tensor(a!)", method)
Tensor normal_(const Tensor& self, double mean, double std) {
  TORCHLET_CHECK(std >= 0, "std must not be negative, got {}", std);
  return assign(self, draw(self.shape(), Distribution::normal(mean, std), self.dtype()));
}

/// In training, zeroes each element with probability `p` and scales the rest by 1 / (1 - p).
TORCHLET_OP("dropout(Tensor input, float p, bool train) -> Tensor", torch)
TORCHLET_OP("dropout(Tensor input, float p=0.5, bool training:train=True, bool inplace=False) -> Tensor", functional)
Tensor dropout(const Tensor& input, double p, bool train) {
  TORCHLET_CHECK(p >= 0 && p <= 1, "p must be between 0 and 1, got {}", p);
  if (!train || p == 0) return input;
  check_dtype(input, DType::kFloat32, "input");

  const Tensor mask = Tensor::empty(input.shape());
  const auto scale = static_cast<float>(1 / (1 - p));
  kernels::Random random(reserve_seed());
  for (float& factor : std::span(mask.mutable_data<float>(), static_cast<size_t>(mask.numel()))) {
    factor = random.uniform() < p ? 0 : scale;
  }
  return mul(input, mask);
}

}  // namespace torchlet::ops
