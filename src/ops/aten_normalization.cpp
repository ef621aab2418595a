// ATen's forms of normalisation. The `native` ones also give the mean and 1 / the standard deviation that they used.
#include <cmath>

#include "ops/arithmetic.gen.h"
#include "ops/aten_normalization.gen.h"
#include "ops/comparison.gen.h"
#include "ops/masking.gen.h"
#include "ops/normalization.gen.h"
#include "ops/reduction.gen.h"
#include "ops/softmax.gen.h"
#include "ops/statistics.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

TensorTriple with_statistics(const Tensor& result, const Tensor& input, const Dims& dims, bool keepdim, double eps) {
  const auto [variance, mean] = var_mean(input, dims, 0, keepdim);
  return {result, mean, rsqrt(add(variance, eps))};
}

Dims dims_from(int first, const Tensor& input) {
  Dims dims;
  for (int dim = first; dim < input.dim(); ++dim) dims.push_back(dim);
  return dims;
}

}  // namespace

TORCHLET_FRAGMENT(AFFINE, "Tensor input, Tensor? weight, Tensor? bias")
TORCHLET_FRAGMENT(
    RUNNING,
    "$AFFINE, Tensor? running_mean=None, Tensor? running_var=None, bool training=False, float momentum, float eps")
TORCHLET_FRAGMENT(GROUPS, "$AFFINE, SymInt N:batch, SymInt C:channels, SymInt HxW:positions, int group, float eps")

TORCHLET_OP("native_batch_norm($RUNNING) -> (Tensor, Tensor, Tensor)", aten)
TORCHLET_OP("_native_batch_norm_legit($RUNNING) -> (Tensor, Tensor, Tensor)", aten)
TORCHLET_OP("_native_batch_norm_legit_no_training($RUNNING) -> (Tensor, Tensor, Tensor)", aten)
TensorTriple native_batch_norm(const Tensor& input, const Tensor& weight, const Tensor& bias,
                               const Tensor& running_mean, const Tensor& running_var, bool training, double momentum,
                               double eps) {
  const Tensor result = aten_batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps, false);
  if (!training) return {result, Tensor::empty({0}), Tensor::empty({0})};
  Dims dims = dims_from(1, input);
  dims[0] = 0;
  return with_statistics(result, input, dims, false, eps);
}

TORCHLET_OP(
    "native_layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight, Tensor? bias, float eps) -> (Tensor, "
    "Tensor, Tensor)",
    aten)
TensorTriple native_layer_norm(const Tensor& input, const Dims& normalized_shape, const Tensor& weight,
                               const Tensor& bias, double eps) {
  const Tensor result = layer_norm(input, normalized_shape, weight, bias, eps);
  return with_statistics(result, input, dims_from(input.dim() - normalized_shape.size(), input), true, eps);
}

/// `native_group_norm` for when its statistics are not read.
TORCHLET_OP("group_norm($GROUPS) -> Tensor", aten)
Tensor sized_group_norm(const Tensor& input, const Tensor& weight, const Tensor& bias, int64_t batch, int64_t channels,
                        int64_t positions, int64_t group, double eps) {
  const Dims sizes = {batch, channels, positions};
  TORCHLET_CHECK(input.size(0) == batch && input.size(1) == channels && input.numel() == sizes.product(),
                 "input must have the sizes {}, got shape {}", sizes, input.shape());
  return aten_group_norm(input, group, weight, bias, eps);
}

TORCHLET_OP("native_group_norm($GROUPS) -> (Tensor, Tensor, Tensor)", aten)
TensorTriple native_group_norm(const Tensor& input, const Tensor& weight, const Tensor& bias, int64_t batch,
                               int64_t channels, int64_t positions, int64_t group, double eps) {
  const Tensor result = sized_group_norm(input, weight, bias, batch, channels, positions, group, eps);
  return with_statistics(result, reshape(input, {batch, group, channels / group * positions}), {2}, false, eps);
}

/// Gives zeros, not NaN, where a whole line is -infinity.
TORCHLET_OP("_safe_softmax(Tensor self, int dim, ScalarType? dtype=None) -> Tensor", aten)
Tensor safe_softmax(const Tensor& self, int64_t dim, std::optional<DType> dtype) {
  return masked_fill(softmax(self, dim, dtype), all(eq(self, -INFINITY), Dims{dim}, true), 0);
}

/// Matrix norms other than Frobenius's are refused.
TORCHLET_OP(
    "linalg_norm(Tensor self, float|str{fro}? ord=None, int[1]? dim=None, bool keepdim=False, ScalarType? dtype=None) "
    "-> Tensor",
    aten)
TORCHLET_OP(
    "linalg_matrix_norm(Tensor self, str{fro} ord='fro', int[] dim=[-2,-1], bool keepdim=False, ScalarType? "
    "dtype=None) -> Tensor",
    aten)
Tensor linalg_norm(const Tensor& self, const Value& ord, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  TORCHLET_CHECK(!ord.is_scalar() || (dim.empty() ? self.dim() : dim.size()) == 1,
                 "the only norm of matrices is 'fro', got {}", ord.repr());
  return norm(self, ord, dim, keepdim, dtype);
}

/// The weight and the norms of `nn.utils.parametrizations.weight_norm`. A `dim` of -1 takes the norm of the whole.
TORCHLET_OP("_weight_norm_interface(Tensor v, Tensor g, int dim=0) -> (Tensor, Tensor)", aten)
TensorPair weight_norm_interface(const Tensor& v, const Tensor& g, int64_t dim) {
  // The added dimension keeps the list from being empty, which would mean all of them.
  const Tensor extended = unsqueeze(v, -1);
  Dims dims = dims_from(0, extended);
  if (dim != -1) dims.erase(wrap_dim(dim, v.dim()));
  const Tensor norms = select(vector_norm(extended, 2, dims, true), -1, 0);
  return {mul(v, div(g, norms)), norms};
}

TORCHLET_OP("_weight_norm(Tensor v, Tensor g, int dim=0) -> Tensor", aten)
Tensor weight_norm(const Tensor& v, const Tensor& g, int64_t dim) {
  return std::get<0>(weight_norm_interface(v, g, dim));
}

}  // namespace torchlet::ops
