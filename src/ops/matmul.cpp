// Matrix products.
#include "kernels/gemm.h"
#include "ops/arithmetic.gen.h"
#include "ops/layout.h"
#include "ops/matmul.gen.h"
#include "ops/packed_weights.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// [batch..., rows, depth] × [batch..., depth, columns]. The right side changes from call to call, so is not cached.
Tensor multiply_batches(const Tensor& left, const Tensor& right) {
  const Dims batch = broadcast_shapes(left.shape().slice(0, left.dim() - 2), right.shape().slice(0, right.dim() - 2));
  const auto with_matrix = [&](int64_t rows, int64_t columns) {
    Dims shape = batch;
    shape.append({rows, columns});
    return shape;
  };
  const int64_t rows = left.size(-2);
  const int64_t depth = left.size(-1);
  const int64_t columns = right.size(-1);
  Tensor result = Tensor::empty(with_matrix(rows, columns));
  if (result.numel() == 0) return result;

  const Dense<float> inputs(expand(left, with_matrix(rows, depth)));
  const Located weights = locate(right, with_matrix(depth, columns));
  kernels::PackedMatrix packed(static_cast<size_t>(depth), static_cast<size_t>(columns));
  auto* output = result.mutable_data<float>();
  for (int64_t index = 0, count = batch.product(), packed_offset = -1; index < count; ++index) {
    int64_t offset = 0;
    for (int64_t dim = batch.size() - 1, rest = index; dim >= 0; rest /= batch[dim--]) {
      offset += rest % batch[dim] * weights.strides[dim];
    }
    if (offset != std::exchange(packed_offset, offset)) {
      packed.pack(weights.as<float>() + offset, static_cast<size_t>(weights.strides[batch.size()]),
                  static_cast<size_t>(weights.strides.back()), nullptr);
    }
    kernels::gemm(static_cast<size_t>(rows), inputs.data() + (index * rows * depth), packed.depth(), packed,
                  output + (index * rows * columns), packed.columns());
  }
  return result;
}

}  // namespace

/// input × weightᵀ + bias, over the last dimension.
TORCHLET_OP("linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor", functional)
Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  check_dtype(input, DType::kFloat32, "input");
  check_dtype(weight, DType::kFloat32, "weight");
  if (bias.defined()) check_dtype(bias, DType::kFloat32, "bias");
  TORCHLET_CHECK(weight.dim() == 1 || weight.dim() == 2, "weight must be [out_features, in_features], got shape {}",
                 weight.shape());
  TORCHLET_CHECK(input.dim() > 0 && input.shape().back() == weight.shape().back(),
                 "input's last dimension must be in_features ({}), got shape {}", weight.shape().back(), input.shape());
  if (weight.dim() == 1 || (bias.defined() && bias.shape() != Dims{weight.shape()[0]})) [[unlikely]] {
    const Tensor product =
        weight.dim() == 1 ? select(linear(input, unsqueeze(weight, 0)), -1, 0) : linear(input, weight);
    return bias.defined() ? add(product, expand(bias, product.shape())) : product;
  }

  Dims shape = input.shape();
  shape.back() = weight.shape()[0];
  Tensor result = Tensor::empty(shape);
  if (result.numel() == 0) return result;

  const Ref<PackedWeights> packed = packed_weights(weight, bias);
  const kernels::PackedMatrix& matrix = packed->matrix();
  kernels::gemm(static_cast<size_t>(result.numel()) / matrix.columns(), Dense<float>(input).data(), matrix.depth(),
                matrix, result.mutable_data<float>(), matrix.columns());
  return result;
}

/// The matrix product. Leading dimensions broadcast, and a vector counts as one row or column.
TORCHLET_OP("matmul(Tensor self, Tensor other) -> Tensor", torch, method)
Tensor matmul(const Tensor& self, const Tensor& other) {
  check_dtype(self, DType::kFloat32, "input");
  check_dtype(other, DType::kFloat32, "other");
  TORCHLET_CHECK(self.dim() > 0 && other.dim() > 0 && self.size(-1) == other.size(other.dim() == 1 ? 0 : -2),
                 "input's columns must be as many as other's rows, got shapes {} and {}", self.shape(), other.shape());
  if (other.dim() <= 2) return linear(self, t(other));
  if (self.dim() == 1) return select(multiply_batches(unsqueeze(self, 0), other), -2, 0);
  return multiply_batches(self, other);
}

}  // namespace torchlet::ops
