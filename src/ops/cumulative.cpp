// Running totals along a dimension, and the differences that undo them.
#include <algorithm>

#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/cumulative.gen.h"
#include "ops/join.gen.h"
#include "ops/lines.h"
#include "ops/logic.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// Floats run as doubles, as in PyTorch, and integers as unsigned so that they wrap.
template <class Total, class T>
void accumulate(bool multiplies, const kernels::Axis& axis, const T* input, T* output) {
  const auto next = [=](Total total, T value) {
    return multiplies ? total * static_cast<Total>(value) : total + static_cast<Total>(value);
  };
  const Buffer buffer = Buffer::of<Total>(axis.inner);
  const std::span totals(buffer.data<Total>(), axis.inner);
  for (size_t plane = 0; plane < axis.outer; ++plane) {
    if (axis.inner == 1) {
      Total total = multiplies ? 1 : 0;
      for (size_t i = 0; i < axis.length; ++i) *output++ = static_cast<T>(total = next(total, *input++));
      continue;
    }
    std::ranges::fill(totals, multiplies ? 1 : 0);
    for (size_t i = 0; i < axis.length; ++i) {
      for (Total& total : totals) *output++ = static_cast<T>(total = next(total, *input++));
    }
  }
}

Tensor running(bool multiplies, const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  const Lines lines = Lines::along(to(self, dtype), dim);
  const Lines::Output output = lines.output(lines.axis().length, lines.dtype());
  if (lines.dtype() == DType::kInt64) {
    accumulate<uint64_t>(multiplies, lines.axis(), lines.data<int64_t>(), output.as<int64_t>());
  } else {
    accumulate<double>(multiplies, lines.axis(), lines.data<float>(), output.as<float>());
  }
  return to(output.finish(), dtype);
}

}  // namespace

/// The running sum along `dim`. Integers and bools sum as int64.
TORCHLET_OP("cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor", torch, method, method_)
Tensor cumsum(const Tensor& self, int64_t dim, std::optional<DType> dtype) { return running(false, self, dim, dtype); }

/// The running product along `dim`. Integers and bools multiply as int64.
TORCHLET_OP("cumprod(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor", torch, method, method_)
Tensor cumprod(const Tensor& self, int64_t dim, std::optional<DType> dtype) { return running(true, self, dim, dtype); }

/// Each element less the one before it along `dim`, `n` times over, after joining `prepend` and `append` on.
TORCHLET_OP("diff(Tensor self, int n=1, int dim=-1, Tensor? prepend=None, Tensor? append=None) -> Tensor", torch,
            method)
Tensor diff(const Tensor& self, int64_t n, int64_t dim, const Tensor& prepend, const Tensor& append) {
  TORCHLET_CHECK(self.dim() > 0 && n >= 0, "needs a dimension, and an n that is not negative, got shape {} and {}",
                 self.shape(), n);
  Tensor result = self;
  if (prepend.defined()) result = cat({prepend, result}, dim);
  if (append.defined()) result = cat({result, append}, dim);

  const int64_t passes = std::min(n, result.size(dim));
  if (passes == 0) return clone(n == 0 ? self : result);
  for (int64_t pass = 0; pass < passes; ++pass) {
    const Tensor later = slice(result, dim, 1);
    const Tensor earlier = slice(result, dim, 0, -1);
    result = result.dtype() == DType::kBool ? logical_xor(later, earlier) : sub(later, earlier);
  }
  return result;
}

}  // namespace torchlet::ops
