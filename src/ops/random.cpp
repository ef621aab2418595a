// Ops that draw random numbers.
#include "kernels/random.h"

#include <limits>

#include "ops/arithmetic.gen.h"
#include "ops/clamping.gen.h"
#include "ops/comparison.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/cumulative.gen.h"
#include "ops/generator.h"
#include "ops/random.gen.h"
#include "ops/reduction.gen.h"
#include "ops/softmax.gen.h"
#include "ops/sorting.gen.h"
#include "ops/transcendental.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

Tensor draw(const Dims& size, Distribution distribution, std::optional<DType> dtype) {
  TORCHLET_CHECK(dtype.value_or(DType::kFloat32) == DType::kFloat32, "dtype must be float32, got {}", *dtype);
  Tensor result = draw_lazily(size, distribution);
  result.storage().data();
  return result;
}

// At a rate of 1, and never 0, so that callers can divide by it.
Tensor draw_exponential(const Dims& size) {
  constexpr double kHalfStep = 0x1p-25;
  return clamp(neg(log1p(neg(rand(size)))), kHalfStep);
}

// `drawn`, with the strides that the `_like` functions give.
Tensor arranged_like(const Tensor& self, Tensor drawn, std::optional<std::string_view> memory_format) {
  return self.is_contiguous() ? std::move(drawn) : copy_(zeros_like(self, drawn.dtype(), memory_format), drawn);
}

// Throws unless converting to `dtype` keeps every integer from `least` to `most`.
void check_holds(DType dtype, int64_t least, int64_t most) {
  constexpr int64_t kExactFloats = 1 << 24;
  const Tensor ends = Tensor::of<int64_t>({least, most});
  TORCHLET_CHECK(
      is_integral(dtype) ? equal(to_long(to(ends, dtype)), ends) : lies_within(ends, -kExactFloats, kExactFloats),
      "dtype {} cannot hold all the integers from {} to {}", dtype, least, most);
}

}  // namespace

TORCHLET_FRAGMENT(SEEDED, "Generator? generator=None")
TORCHLET_FRAGMENT(LIKE, "$SEEDED, $FACTORY, MemoryFormat? memory_format=None")

/// Throws unless `p` is from 0 to 1.
TORCHLET_OP("check_probability(float p) -> ()")
void check_probability(double p) { TORCHLET_CHECK(p >= 0 && p <= 1, "p must be between 0 and 1, got {}", p); }

/// Random numbers, uniform in [0, 1).
TORCHLET_OP("rand(SymInt[] size, *, $SEEDED, $FACTORY) -> Tensor", torch)
Tensor rand(const Dims& size, std::optional<DType> dtype) { return draw(size, Distribution::uniform(0, 1), dtype); }

/// Random numbers from the standard normal distribution.
TORCHLET_OP("randn(SymInt[] size, *, $SEEDED, $FACTORY) -> Tensor", torch)
Tensor randn(const Dims& size, std::optional<DType> dtype) { return draw(size, Distribution::normal(0, 1), dtype); }

/// Random integers from `low` up to, but not including, `high`.
TORCHLET_OP("randint.low(SymInt low, SymInt high, SymInt[] size, *, $SEEDED, $FACTORY) -> Tensor", torch)
Tensor randint(int64_t low, int64_t high, const Dims& size, std::optional<DType> dtype) {
  TORCHLET_CHECK(low < high, "low must be below high, got {} and {}", low, high);
  if (dtype) check_holds(*dtype, low, high - 1);
  const Tensor result = Tensor::empty(size, DType::kInt64);
  kernels::Random random(reserve_seed());
  const auto least = static_cast<uint64_t>(low);
  for (int64_t& value : std::span(result.mutable_data<int64_t>(), static_cast<size_t>(result.numel()))) {
    value = static_cast<int64_t>(least + random.below(static_cast<uint64_t>(high) - least));
  }
  return to(result, dtype);
}

/// Random integers from 0 up to, but not including, `high`.
TORCHLET_OP("randint(SymInt high, SymInt[] size, *, $SEEDED, $FACTORY) -> Tensor", torch)
Tensor randint(int64_t high, const Dims& size, std::optional<DType> dtype) { return randint(0, high, size, dtype); }

/// `rand` with the shape and dtype of `input`.
TORCHLET_OP("rand_like(Tensor self, *, $LIKE) -> Tensor", torch)
Tensor rand_like(const Tensor& self, std::optional<DType> dtype, std::optional<std::string_view> memory_format) {
  return arranged_like(self, rand(self.shape(), dtype.value_or(self.dtype())), memory_format);
}

/// `randn` with the shape and dtype of `input`.
TORCHLET_OP("randn_like(Tensor self, *, $LIKE) -> Tensor", torch)
Tensor randn_like(const Tensor& self, std::optional<DType> dtype, std::optional<std::string_view> memory_format) {
  return arranged_like(self, randn(self.shape(), dtype.value_or(self.dtype())), memory_format);
}

/// `randint` with the shape and dtype of `input`.
TORCHLET_OP("randint_like.low_dtype(Tensor self, SymInt low=0, SymInt high, *, $LIKE) -> Tensor", torch)
TORCHLET_OP("randint_like(Tensor self, SymInt high, *, $LIKE) -> Tensor", torch)
Tensor randint_like(const Tensor& self, int64_t low, int64_t high, std::optional<DType> dtype,
                    std::optional<std::string_view> memory_format) {
  return arranged_like(self, randint(low, high, self.shape(), dtype.value_or(self.dtype())), memory_format);
}

/// The integers from 0 to n - 1 in a random order.
TORCHLET_OP("randperm(SymInt n, *, $SEEDED, $FACTORY) -> Tensor", torch)
Tensor randperm(int64_t n, std::optional<DType> dtype) {
  TORCHLET_CHECK(n >= 0, "n must not be negative, got {}", n);
  if (dtype && n > 0) check_holds(*dtype, 0, n - 1);
  const Tensor result = arange(n);
  auto* values = result.mutable_data<int64_t>();
  kernels::Random random(reserve_seed());
  for (int64_t left = n; left > 1; --left) std::swap(values[left - 1], values[random.below(left)]);
  return to(result, dtype);
}

/// Fills this tensor with random numbers, uniform in [from, to).
TORCHLET_OP("uniform_(Tensor(a!) self, float from=0, float to=1, *, $SEEDED) -> Tensor(a!)", method)
/// Fills a tensor with random numbers, uniform in [a, b).
TORCHLET_OP("uniform_(Tensor(a!) tensor:self, float a:from=0.0, float b:to=1.0, $SEEDED) -> Tensor(a!)", init)
Tensor uniform_(const Tensor& self, double from, double to) {
  TORCHLET_CHECK(from <= to && to - from <= std::numeric_limits<float>::max(),
                 "needs a finite range from low to high, got {} and {}", from, to);
  return assign(self, draw(self.shape(), Distribution::uniform(from, to), self.dtype()));
}

/// Fills the tensor with random numbers from a normal distribution.
TORCHLET_OP("normal_(Tensor(a!) self, float mean=0, float std=1, *, $SEEDED) -> Tensor(a!)", method)
TORCHLET_OP("normal_(Tensor(a!) tensor:self, float mean=0.0, float std=1.0, $SEEDED) -> Tensor(a!)", init)
Tensor normal_(const Tensor& self, double mean, double std) {
  return assign(self, normal(mean, std, self.shape(), self.dtype()));
}

/// Random numbers from one normal distribution.
TORCHLET_OP("normal.float_float(float mean, float std, SymInt[] size, *, $SEEDED, $FACTORY) -> Tensor", torch)
Tensor normal(double mean, double std, const Dims& size, std::optional<DType> dtype) {
  TORCHLET_CHECK(std >= 0, "std must not be negative, got {}", std);
  return draw(size, Distribution::normal(mean, std), dtype);
}

/// Random numbers, each from its own normal distribution.
TORCHLET_OP("normal.Tensor_Tensor(Tensor mean, Tensor std=1, *, $SEEDED) -> Tensor", torch)
Tensor normal(const Operand& mean, const Operand& std) {
  TORCHLET_CHECK(mean.tensor.defined() || std.tensor.defined(), "needs a size if neither mean nor std is a tensor");
  const Tensor centre = mean.tensor.defined() ? mean.tensor : scalar_tensor(mean.number);
  const Tensor spread = std.tensor.defined() ? std.tensor : scalar_tensor(std.number);
  check_dtype(centre, DType::kFloat32, "mean");
  TORCHLET_CHECK(lies_within(spread, 0, std::numeric_limits<double>::infinity()), "std must not be negative or NaN");
  return addcmul(centre, randn(broadcast_shapes(centre.shape(), spread.shape())), spread);
}

/// Fills this tensor with random numbers from the exponential distribution whose rate is `lambd`.
TORCHLET_OP("exponential_(Tensor(a!) self, float lambd=1, *, $SEEDED) -> Tensor(a!)", method)
Tensor exponential_(const Tensor& self, double lambd) {
  TORCHLET_CHECK(lambd > 0, "lambd must be positive, got {}", lambd);
  check_dtype(self, DType::kFloat32, "input");
  return assign(self, div(draw_exponential(self.shape()), lambd));
}

/// Sets each element to 1 with probability `p`, and otherwise to 0.
TORCHLET_OP("bernoulli_.Tensor(Tensor(a!) self, Tensor p=0.5, *, $SEEDED) -> Tensor(a!)", method)
Tensor bernoulli_(const Tensor& self, const Operand& p) {
  if (p.tensor.defined()) {
    check_dtype(p.tensor, DType::kFloat32, "p");
    TORCHLET_CHECK(lies_within(p.tensor, 0, 1), "every probability must be between 0 and 1");
  } else {
    check_probability(p.number.to<double>());
  }
  return assign(self, lt(rand(self.shape()), p));
}

/// 1 with the probability that each element gives, or with `p`, and otherwise 0.
TORCHLET_OP("bernoulli.p(Tensor self, float? p=None, *, $SEEDED) -> Tensor", torch, method)
Tensor bernoulli(const Tensor& self, std::optional<double> p) {
  return bernoulli_(Tensor::empty(self.shape(), self.dtype()), p ? Operand(*p) : Operand(self));
}

/// Draws indices in proportion to the weights in a vector, or in each row of a matrix.
TORCHLET_OP("multinomial(Tensor self, SymInt num_samples, bool replacement=False, *, $SEEDED) -> Tensor", torch, method)
Tensor multinomial(const Tensor& self, int64_t num_samples, bool replacement) {
  check_dtype(self, DType::kFloat32, "input");
  TORCHLET_CHECK(self.dim() == 1 || self.dim() == 2, "input must have 1 or 2 dimensions, got shape {}", self.shape());
  TORCHLET_CHECK(num_samples > 0 && (replacement || num_samples <= self.size(-1)),
                 "num_samples must be positive, and without replacement at most {}, got {}", self.size(-1),
                 num_samples);
  // Scaling keeps the sums finite, and turns a row that has no positive weight, or an infinite one, to NaN.
  const Tensor weights = div(self, abs(amax(self, {-1}, true)));
  TORCHLET_CHECK(lies_within(weights, 0, 1), "weights must be finite, not negative, and not all zero");

  // Of exponential waits at these rates, the shortest fall in just this distribution.
  if (!replacement && num_samples > 1)
    return std::get<1>(topk(div(weights, draw_exponential(self.shape())), num_samples));

  const Tensor totals = cumsum(weights, -1);
  Dims shape = self.shape();
  shape.back() = num_samples;
  return searchsorted(totals, mul(rand(shape), narrow(totals, -1, -1, 1)), false, true);
}

/// The softmax of (logits + Gumbel noise) / tau; with `hard`, a single 1 at its largest element.
TORCHLET_OP("gumbel_softmax(Tensor logits, float tau=1, bool hard=False, float eps=1e-10, int dim=-1) -> Tensor",
            functional)
Tensor gumbel_softmax(const Tensor& logits, double tau, bool hard, int64_t dim) {
  check_dtype(logits, DType::kFloat32, "logits");
  Tensor soft = softmax(div(sub(logits, log(draw_exponential(logits.shape()))), tau), dim);
  if (!hard || logits.dim() == 0) return soft;

  Dims shape = Dims::filled(logits.dim(), 1);
  shape[wrap_dim(dim, logits.dim())] = logits.size(dim);
  // Adding 0 × soft keeps its NaN.
  return add(to_float(eq(view(arange(logits.size(dim)), shape), argmax(soft, dim, true))), soft, 0);
}

}  // namespace torchlet::ops
