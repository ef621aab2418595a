// Running totals along a dimension, and the differences that undo them.
#include <algorithm>

#include "kernels/doubles.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/cumulative.gen.h"
#include "ops/join.gen.h"
#include "ops/lines.h"
#include "ops/logic.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using simd::Double4;

// Rows of floats run as doubles, as in PyTorch.
void accumulate_rows(bool multiplies, const kernels::Axis& axis, const float* input, float* output) {
  for (size_t row = 0; row < axis.outer; ++row) {
    double total = multiplies ? 1 : 0;
    for (const float* end = input + axis.length; input < end; ++input) {
      total = multiplies ? total * *input : total + *input;
      *output++ = static_cast<float>(total);
    }
  }
}

// Integers are unsigned, so that they wrap.
void accumulate_integers(bool multiplies, const kernels::Axis& axis, const uint64_t* input, uint64_t* output) {
  const auto [outer, length, inner] = axis;
  for (size_t plane = 0; plane < outer; ++plane) {
    const uint64_t* before = output;
    const uint64_t* end = input + (length * inner);
    for (const uint64_t* second_row = input + inner; input < second_row;) *output++ = *input++;
    if (multiplies) {
      while (input < end) *output++ = *before++ * *input++;
    } else {
      while (input < end) *output++ = *before++ + *input++;
    }
  }
}

// Columns of floats go side by side, a row at a time.
void accumulate_columns(bool multiplies, const kernels::Axis& axis, const float* input, float* output) {
  const size_t inner = axis.inner;
  const Buffer buffer = Buffer::of<double>(inner + simd::kLanes);
  for (size_t plane = 0; plane < axis.outer; ++plane) {
    std::fill_n(buffer.data<double>(), inner + simd::kLanes, multiplies ? 1 : 0);
    for (size_t row = 0; row < axis.length; ++row, input += inner, output += inner) {
      Double4* total = buffer.data<Double4>();
      for (size_t at = 0; at < inner; at += simd::kLanes, ++total) {
        const auto [low, high] = simd::widen(simd::load(input + at));
        *total =
            multiplies ? Double4{total->low * low, total->high * high} : Double4{total->low + low, total->high + high};
        simd::store(output + at, simd::narrow(*total), inner - at);
      }
    }
  }
}

Tensor running(bool multiplies, const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  const Lines lines = Lines::along(to(self, dtype), dim);
  const Lines::Output output = lines.output(lines.axis().length, lines.dtype());
  if (self.numel() == 0) return to(output.tensor, dtype);
  if (lines.dtype() == DType::kInt64) {
    accumulate_integers(multiplies, lines.axis(), lines.data<uint64_t>(), output.as<uint64_t>());
  } else if (lines.axis().inner > 1) {
    accumulate_columns(multiplies, lines.axis(), lines.data<float>(), output.as<float>());
  } else {
    accumulate_rows(multiplies, lines.axis(), lines.data<float>(), output.as<float>());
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
