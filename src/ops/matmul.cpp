// Matrix products.
#include <algorithm>
#include <array>
#include <typeinfo>

#include "kernels/gelu.h"
#include "kernels/gemm.h"
#include "kernels/parallel.h"
#include "kernels/unpacked_product.h"
#include "ops/activation.gen.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/deep_product.h"
#include "ops/matmul.gen.h"
#include "ops/matrix_batch.h"
#include "ops/packed_weights.h"
#include "ops/quantized_weight.h"
#include "ops/selection.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// The views of a storage that were lately the right side of a product. It dies when the storage is written to.
struct RecentOperands final : Storage::Derived {
  static constexpr size_t kRemembered = 16;
  struct View {
    int64_t offset;
    int64_t numel;
    bool operator==(const View&) const = default;
  };
  std::array<View, kRemembered> views{};
  size_t next = 0;
};

// True for a matrix that has been multiplied by before and has not changed since: a weight, worth keeping packed.
bool is_lasting(const Tensor& matrix) {
  Ref<Storage::Derived>* link = &matrix.storage().derived();
  for (; *link; link = &(*link)->next) {
    const Storage::Derived& derived = **link;
    if (typeid(derived) == typeid(RecentOperands)) break;
  }
  if (!*link) *link = make_ref<RecentOperands>();

  auto& recent = static_cast<RecentOperands&>(**link);
  const RecentOperands::View view{matrix.offset(), matrix.numel()};
  if (std::ranges::find(recent.views, view) != recent.views.end()) return true;
  recent.views[recent.next++ % recent.views.size()] = view;
  return false;
}

// These take [batch..., rows, depth] and [batch..., depth, columns], none of them zero.
void multiply_floats(const Tensor& left, const Tensor& right, const Dims& batch, float* output) {
  const MatrixBatch inputs = MatrixBatch::with_dense_rows(left, batch);
  const MatrixBatch weights(right, batch);
  const size_t rows = inputs.rows;
  const size_t depth = weights.rows;
  const size_t columns = weights.columns;
  const bool is_dense = weights.column_stride == 1 || (weights.row_stride == 1 && depth > 1);
  const bool has_few_rows = rows <= kernels::kMostUnpackedRows && is_dense;
  const bool has_one_column = columns == 1 && weights.row_stride == 1 && depth > 1;

  // Threads share a long batch, each with its own packed matrix, and otherwise each product.
  constexpr size_t kLeastPerThread = 2;
  const bool shares_batch = inputs.count() >= kLeastPerThread * kernels::thread_count();
  Vector<kernels::PackedMatrix> packed;
  const size_t copies = has_few_rows || has_one_column ? 0 : shares_batch ? kernels::thread_count() : 1;
  packed.reserve(copies);
  while (packed.size() < copies) packed.emplace_back(depth, columns);

  constexpr uint64_t kRowsWorthReading = 4;
  const uint64_t cost = shares_batch ? (rows + kRowsWorthReading) * depth * columns : 0;
  kernels::parallel_for(inputs.count(), cost, [&](size_t begin, size_t end, size_t thread) {
    for (size_t index = begin; index < end; ++index) {
      float* product = output + (index * rows * columns);
      if (copies > 0) {
        if (index == begin || weights.at(index) != weights.at(index - 1))
          packed[thread].pack(weights.at(index), weights.row_stride, weights.column_stride, nullptr);
        kernels::gemm(rows, inputs.at(index), inputs.row_stride, packed[thread], product, columns);
      } else if (has_one_column) {
        // The transposed product has one row.
        kernels::multiply_unpacked(1, depth, rows, weights.at(index), 0, {inputs.at(index), 1, inputs.row_stride},
                                   product, 0);
      } else {
        kernels::multiply_unpacked(rows, depth, columns, inputs.at(index), inputs.row_stride,
                                   {weights.at(index), weights.row_stride, weights.column_stride}, product, columns);
      }
    }
  });
}

template <class T>
Tensor multiply_plainly(const Tensor& left, const Tensor& right, const Dims& shape) {
  const Tensor result = zeros(shape, dtype_of<T>());
  const MatrixBatch inputs = MatrixBatch::with_dense_rows(to(left, dtype_of<T>()), batch_shape(result));
  const MatrixBatch weights = MatrixBatch::with_dense_rows(to(right, dtype_of<T>()), batch_shape(result));
  T* output = result.mutable_data<T>();
  for (size_t index = 0; index < inputs.count(); ++index) {
    for (size_t row = 0; row < inputs.rows; ++row, output += weights.columns) {
      const T* input = reinterpret_cast<const T*>(inputs.bytes_at(index)) + (row * inputs.row_stride);
      const T* weight = reinterpret_cast<const T*>(weights.bytes_at(index));
      for (size_t step = 0; step < weights.rows; ++step, weight += weights.row_stride) {
        // Integers wrap, which only unsigned ones may.
        using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
        for (size_t column = 0; column < weights.columns; ++column)
          output[column] = static_cast<T>(output[column] + (static_cast<Wrapping>(input[step]) * weight[column]));
      }
    }
  }
  return to(result, left.dtype());
}

Tensor multiply_matrices(const Tensor& left, const Tensor& right) {
  const Dims batch = broadcast_shapes(batch_shape(left), batch_shape(right));
  const Dims shape = matrix_shape(batch, left.size(-2), right.size(-1));
  if (shape.product() == 0 || left.size(-1) == 0) return zeros(shape, left.dtype());
  if (is_too_deep(left.size(-1), right)) {
    return add(multiply_matrices(half_of(left, -1, false), half_of(right, -2, false)),
               multiply_matrices(half_of(left, -1, true), half_of(right, -2, true)));
  }
  if (left.dtype() == DType::kComplex64) return multiply_plainly<Complex>(left, right, shape);
  if (left.dtype() != DType::kFloat32) return multiply_plainly<int64_t>(left, right, shape);

  if (right.dim() == 2) {
    // One right side serves the whole batch, which is then only more rows.
    const int64_t rows = left.numel() / left.size(-1);
    // A product must repeat exactly, so the packed copy replaces only the kernels that add in its order.
    const bool adds_in_order = right.size(1) > 1 && (rows > kernels::kMostUnpackedRows || right.stride(0) != 1);
    if (QuantizedWeight::of(right) != nullptr || (adds_in_order && is_lasting(right))) return linear(left, t(right));
    if (rows != left.size(-2)) return view(multiply_matrices(reshape(left, {rows, left.size(-1)}), right), shape);
  }
  Tensor result = Tensor::empty(shape);
  multiply_floats(left, right, batch, result.mutable_data<float>());
  return result;
}

// `matmul` without its broadcasting.
Tensor multiply_exactly(const Tensor& left, int left_rank, const Tensor& right, int right_rank) {
  TORCHLET_CHECK(left.dim() == left_rank && right.dim() == right_rank,
                 "the factors must have {} and {} dimensions, got shapes {} and {}", left_rank, right_rank,
                 left.shape(), right.shape());
  TORCHLET_CHECK(left_rank < 3 || left.size(0) == right.size(0), "the batches must have one size, got shapes {} and {}",
                 left.shape(), right.shape());
  return matmul(left, right);
}

// beta × self + alpha × product. With a beta of zero, `self` is not read, so its NaNs do not spread.
Tensor add_product(const Tensor& self, const Tensor& product, Scalar beta, Scalar alpha) {
  check_dtype(self, product.dtype(), "input");
  const Tensor addend = expand(self, product.shape());
  const auto scaled = [](const Tensor& tensor, Scalar factor) {
    return factor.to<double>() == 1 ? tensor : mul(tensor, to_values(factor, tensor.dtype()));
  };
  return beta.to<double>() == 0 ? scaled(product, alpha) : add(scaled(product, alpha), scaled(addend, beta));
}

}  // namespace

/// input × weightᵀ + bias, over the last dimension.
TORCHLET_OP("linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor", functional)
Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  check_dtype(weight, input.dtype(), "weight");
  if (bias.defined()) check_dtype(bias, input.dtype(), "bias");
  TORCHLET_CHECK(weight.dim() == 1 || weight.dim() == 2, "weight must be [out_features, in_features], got shape {}",
                 weight.shape());
  TORCHLET_CHECK(input.dim() > 0 && input.shape().back() == weight.shape().back(),
                 "input's last dimension must be in_features ({}), got shape {}", weight.shape().back(), input.shape());
  const bool is_packable = input.dtype() == DType::kFloat32 && weight.dim() == 2;
  if (!is_packable || (bias.defined() && bias.shape() != Dims{weight.shape()[0]})) [[unlikely]] {
    const Tensor product = is_packable ? linear(input, weight) : matmul(input, t(weight));
    return bias.defined() ? add(product, expand(bias, product.shape())) : product;
  }
  if (is_too_deep(weight.shape()[1], weight)) [[unlikely]] {
    return add(linear(half_of(input, -1, false), half_of(weight, 1, false), bias),
               linear(half_of(input, -1, true), half_of(weight, 1, true)));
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

/// Several `linear`s of one input as one product, with any GELU of the results. `parameters` has each one's weight and
/// then its bias. The optimiser of exported programs makes it.
TORCHLET_OP("_linears(Tensor input, Any[] parameters, str{none|tanh}? gelu=None) -> Tensor[]", aten)
Tensors linears(const Tensor& input, ValueList parameters, std::optional<std::string_view> gelu) {
  check_dtype(input, DType::kFloat32, "input");
  const int64_t depth = input.size(-1);
  Tensors results;
  Vector<Ref<PackedWeights>> packed;
  Vector<kernels::ProductOutput> products;
  for (size_t at = 0; at + 1 < parameters.size(); at += 2) {
    const Tensor weight = parameters[at].to_tensor();
    const Tensor bias = parameters[at + 1].to_tensor();
    check_dtype(weight, DType::kFloat32, "weight");
    Dims shape = input.shape();
    shape.back() = weight.size(0);
    check_shape(weight, {shape.back(), depth}, "weight");
    if (bias.defined()) check_shape(bias, {shape.back()}, "bias");

    if (is_too_deep(depth, weight)) {
      const Tensor product = linear(input, weight, bias);
      results.push_back(gelu ? ops::gelu(product, *gelu) : product);
      continue;
    }
    results.push_back(Tensor::empty(shape));
    if (results.back().numel() == 0) continue;
    packed.push_back(packed_weights(weight, bias));
    const kernels::PackedMatrix& matrix = packed.back()->matrix();
    products.push_back({&matrix, results.back().mutable_data<float>(), matrix.columns()});
  }
  if (products.empty()) return results;

  const auto rows = static_cast<size_t>(input.shape().slice(0, input.dim() - 1).product());
  kernels::gemm(rows, Dense<float>(input).data(), static_cast<size_t>(depth), products,
                gelu ? kernels::gelu_loop(gelu == "tanh") : nullptr);
  return results;
}

/// For each output, input1 × that output's matrix in `weight` × input2, plus its bias.
TORCHLET_OP("bilinear(Tensor input1, Tensor input2, Tensor weight, Tensor? bias=None) -> Tensor", torch, functional)
Tensor bilinear(const Tensor& input1, const Tensor& input2, const Tensor& weight, const Tensor& bias) {
  check_dtype(weight, input1.dtype(), "weight");
  TORCHLET_CHECK(weight.dim() == 3 && input1.dim() > 0 && input1.size(-1) == weight.size(1),
                 "weight must be [out_features, in1_features, in2_features], got shape {} for input1 of shape {}",
                 weight.shape(), input1.shape());
  Dims shape = input1.shape();
  shape.back() = weight.size(2);
  check_shape(input2, shape, "input2");
  if (bias.defined()) check_shape(bias, {weight.size(0)}, "bias");

  const Tensor halves = unflatten(linear(input2, flatten(weight, 0, 1)), -1, weight.shape().slice(0, 2));
  const Tensor product = select(matmul(halves, unsqueeze(input1, -1)), -1, 0);
  return bias.defined() ? add(product, bias) : product;
}

/// The matrix product. Leading dimensions broadcast, and a vector counts as one row or column.
TORCHLET_OP("matmul(Tensor self, Tensor other) -> Tensor", torch, method, linalg)
Tensor matmul(const Tensor& self, const Tensor& other) {
  TORCHLET_CHECK(self.dtype() == other.dtype() && self.dtype() != DType::kBool && self.dtype() != DType::kInt8,
                 "the factors must have one dtype, and neither bool nor int8, got {} and {}", self.dtype(),
                 other.dtype());
  TORCHLET_CHECK(self.dim() > 0 && other.dim() > 0 && self.size(-1) == other.size(other.dim() == 1 ? 0 : -2),
                 "the first factor's columns must be as many as the second's rows, got shapes {} and {}", self.shape(),
                 other.shape());
  if (other.dim() == 1) return select(matmul(self, unsqueeze(other, 1)), -1, 0);
  if (self.dim() == 1) return select(multiply_matrices(unsqueeze(self, 0), other), -2, 0);
  return multiply_matrices(self, other);
}

/// The product of two matrices.
TORCHLET_OP("mm(Tensor self, Tensor mat2) -> Tensor", torch, method)
Tensor mm(const Tensor& self, const Tensor& mat2) { return multiply_exactly(self, 2, mat2, 2); }

/// The products of two equally long batches of matrices.
TORCHLET_OP("bmm(Tensor self, Tensor mat2) -> Tensor", torch, method)
Tensor bmm(const Tensor& self, const Tensor& mat2) { return multiply_exactly(self, 3, mat2, 3); }

/// The product of a matrix and a vector.
TORCHLET_OP("mv(Tensor self, Tensor vec) -> Tensor", torch, method)
Tensor mv(const Tensor& self, const Tensor& vec) { return multiply_exactly(self, 2, vec, 1); }

/// The sum of the products of two vectors' elements.
TORCHLET_OP("dot(Tensor self, Tensor tensor) -> Tensor", torch, method)
Tensor dot(const Tensor& self, const Tensor& tensor) { return multiply_exactly(self, 1, tensor, 1); }

/// The matrix of the products of every pair of two vectors' elements.
TORCHLET_OP("outer(Tensor self, Tensor vec2) -> Tensor", torch, method)
Tensor outer(const Tensor& self, const Tensor& vec2) {
  TORCHLET_CHECK(self.dim() == 1 && vec2.dim() == 1, "needs two vectors, got shapes {} and {}", self.shape(),
                 vec2.shape());
  return mul(unsqueeze(self, 1), vec2);
}

/// beta × input + alpha × `mm(mat1, mat2)`.
TORCHLET_OP("addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor", torch, method,
            method_)
Tensor addmm(const Tensor& self, const Tensor& mat1, const Tensor& mat2, Scalar beta, Scalar alpha) {
  return add_product(self, mm(mat1, mat2), beta, alpha);
}

/// beta × input + alpha × `mv(mat, vec)`.
TORCHLET_OP("addmv(Tensor self, Tensor mat, Tensor vec, *, Scalar beta=1, Scalar alpha=1) -> Tensor", torch, torch_,
            method, method_)
Tensor addmv(const Tensor& self, const Tensor& mat, const Tensor& vec, Scalar beta, Scalar alpha) {
  return add_product(self, mv(mat, vec), beta, alpha);
}

/// beta × input + alpha × `bmm(batch1, batch2)`.
TORCHLET_OP("baddbmm(Tensor self, Tensor batch1, Tensor batch2, *, Scalar beta=1, Scalar alpha=1) -> Tensor", torch,
            method, method_)
Tensor baddbmm(const Tensor& self, const Tensor& batch1, const Tensor& batch2, Scalar beta, Scalar alpha) {
  return add_product(self, bmm(batch1, batch2), beta, alpha);
}

}  // namespace torchlet::ops
