// Softmax and its relatives.
#include "kernels/softmax.h"

#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/lines.h"
#include "ops/softmax.gen.h"

namespace torchlet::ops {
namespace {

Tensor along_dim(const Tensor& self, std::optional<int64_t> dim, std::optional<DType> dtype,
                 void (*kernel)(const kernels::Axis&, const float*, float*)) {
  const Tensor input = to(self, dtype);
  check_dtype(input, DType::kFloat32, "input");
  // Without `dim`, PyTorch guesses from the rank.
  const Lines lines = Lines::along(input, dim.value_or(input.dim() <= 1 || input.dim() == 3 ? 0 : 1));
  const Lines::Output output = lines.output(lines.axis().length, DType::kFloat32);
  kernel(lines.axis(), lines.data<float>(), output.as<float>());
  return output.finish();
}

}  // namespace

/// exp(input), scaled to sum to 1 along `dim`.
TORCHLET_OP("softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor", torch, method, special)
TORCHLET_OP("softmax(Tensor self, int? dim=None, int _stacklevel=3, ScalarType? dtype=None) -> Tensor", functional)
TORCHLET_OP("_softmax(Tensor self, int dim, bool half_to_float=False) -> Tensor", aten)
Tensor softmax(const Tensor& self, std::optional<int64_t> dim, std::optional<DType> dtype) {
  return along_dim(self, dim, dtype, kernels::softmax);
}

/// The logarithm of `softmax`, without its overflow.
TORCHLET_OP("log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor", torch, method)
TORCHLET_OP("log_softmax(Tensor self, int? dim=None, int _stacklevel=3, ScalarType? dtype=None) -> Tensor", functional)
TORCHLET_OP("_log_softmax(Tensor self, int dim, bool half_to_float=False) -> Tensor", aten)
TORCHLET_OP("special_log_softmax(Tensor self, int dim, ScalarType? dtype=None) -> Tensor", aten)
Tensor log_softmax(const Tensor& self, std::optional<int64_t> dim, std::optional<DType> dtype) {
  return along_dim(self, dim, dtype, kernels::log_softmax);
}

/// The softmax of -input.
TORCHLET_OP("softmin(Tensor self, int? dim=None, int _stacklevel=3, ScalarType? dtype=None) -> Tensor", functional)
Tensor softmin(const Tensor& self, std::optional<int64_t> dim, std::optional<DType> dtype) {
  return softmax(neg(self), dim, dtype);
}

}  // namespace torchlet::ops
