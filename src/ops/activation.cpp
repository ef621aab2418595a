// Activation functions.
#include "kernels/rows.h"
#include "kernels/vector_math.h"
#include "ops/activation.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/layout.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

using simd::Float4;

Tensor along_dim(const Tensor& self, std::optional<int64_t> dim, std::optional<DType> dtype,
                 void (*function)(const float*, size_t, float*)) {
  const Tensor input = to(self, dtype);
  check_dtype(input, DType::kFloat32, "input");
  // Without `dim`, PyTorch guesses from the rank.
  const int axis = wrap_dim(dim.value_or(input.dim() <= 1 || input.dim() == 3 ? 0 : 1), input.dim());
  const bool is_last = axis >= input.dim() - 1;

  const Tensor rows = is_last ? input : movedim(input, {axis}, {-1});
  const Tensor result = Tensor::empty(rows.shape());
  const Dense<float> from(rows);
  auto* to = result.mutable_data<float>();
  const auto length = static_cast<size_t>(rows.dim() == 0 ? 1 : rows.shape().back());
  for (size_t at = 0; at < result.numel(); at += length) function(from.data() + at, length, to + at);
  return is_last ? result : contiguous(movedim(result, {-1}, {axis}));
}

}  // namespace

/// max(input, 0).
TORCHLET_OP("relu(Tensor self) -> Tensor", torch, torch_, method, method_, functional_)
TORCHLET_OP("relu(Tensor self, bool inplace=False) -> Tensor", functional)
Tensor relu(const Tensor& self) {
  TORCHLET_CHECK(self.dtype() != DType::kBool, "needs numbers, got dtype bool");
  static constexpr Formula kFormula = {
      .floats = kernels::float_loop<1>([](Float4 x) { return simd::at_least(x, Float4{}); }),
      .integers = kernels::value_loop<1, int64_t>([](int64_t x) { return std::max<int64_t>(x, 0); })};
  return elementwise(kFormula, {self});
}

/// 1 / (1 + exp(-input)).
TORCHLET_OP("sigmoid(Tensor self) -> Tensor", torch, torch_, method, method_, functional)
Tensor sigmoid(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::sigmoid(x); });
}

/// The hyperbolic tangent.
TORCHLET_OP("tanh(Tensor self) -> Tensor", torch, torch_, method, method_, functional)
Tensor tanh(const Tensor& self) {
  return map_as_floats(self, [](Float4 x) { return simd::tanh(x); });
}

/// input × Φ(input), with the normal distribution's Φ or its approximation by tanh.
TORCHLET_OP("gelu(Tensor self, str{none|tanh} approximate='none') -> Tensor", functional)
Tensor gelu(const Tensor& self, std::string_view approximate) {
  if (approximate == "none")
    return map_floats(self, [](Float4 x) { return x * 0.5F * (1.0F + simd::erf_of_scaled(x)); });

  TORCHLET_CHECK(approximate == "tanh", "approximate must be 'none' or 'tanh', got '{}'", approximate);
  return map_floats(self, [](Float4 x) {
    constexpr float kScale = 0.7978845608F;  // √(2 / π)
    constexpr float kCubic = 0.044715F;
    return x * 0.5F * (1.0F + simd::tanh(x * simd::polynomial<kScale * kCubic, kScale>(x * x)));
  });
}

/// Zeroes the elements from -lambd to lambd.
TORCHLET_OP("hardshrink(Tensor self, Scalar lambd=0.5) -> Tensor", torch, method, functional)
Tensor hardshrink(const Tensor& self, double lambd) {
  return map_floats(self, [](Float4 x, Float4 limit) { return simd::abs(x) <= limit ? Float4{} : x; }, lambd);
}

/// exp(input), scaled to sum to 1 along `dim`.
TORCHLET_OP("softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor", torch, method)
TORCHLET_OP("softmax(Tensor self, int? dim=None, int _stacklevel=3, ScalarType? dtype=None) -> Tensor", functional)
Tensor softmax(const Tensor& self, std::optional<int64_t> dim, std::optional<DType> dtype) {
  return along_dim(self, dim, dtype, kernels::softmax_row);
}

/// The logarithm of `softmax`, without its overflow.
TORCHLET_OP("log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor", torch, method)
TORCHLET_OP("log_softmax(Tensor self, int? dim=None, int _stacklevel=3, ScalarType? dtype=None) -> Tensor", functional)
Tensor log_softmax(const Tensor& self, std::optional<int64_t> dim, std::optional<DType> dtype) {
  return along_dim(self, dim, dtype, kernels::log_softmax_row);
}

}  // namespace torchlet::ops
