// Distances and similarities between vectors.
#include <algorithm>

#include "ops/arithmetic.gen.h"
#include "ops/clamping.gen.h"
#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/distance.gen.h"
#include "ops/matmul.gen.h"
#include "ops/reduction.gen.h"
#include "ops/statistics.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

void check_points(const Tensor& points, double p, const char* name) {
  check_dtype(points, DType::kFloat32, name);
  TORCHLET_CHECK(points.dim() >= 2, "{} must have at least 2 dimensions, got shape {}", name, points.shape());
  TORCHLET_CHECK(p >= 0, "p must not be negative, got {}", p);
}

// |a - b|² = |a|² + |b|² - 2 a·b, which is quick, but loses digits for points that are close.
Tensor euclidean_by_product(const Tensor& x1, const Tensor& x2) {
  const Tensor squares = add(sum(square(x1), {-1}, true), unsqueeze(sum(square(x2), {-1}), -2));
  return sqrt(clamp(sub(squares, matmul(x1, transpose(x2, -1, -2)), 2), 0));
}

}  // namespace

/// The cosine of the angle between vectors that lie along `dim`. A length below `eps` counts as `eps`.
TORCHLET_OP("cosine_similarity(Tensor x1, Tensor x2, int dim=1, float eps=1e-08) -> Tensor", torch, functional)
Tensor cosine_similarity(const Tensor& x1, const Tensor& x2, int64_t dim, double eps) {
  TORCHLET_CHECK(eps >= 0, "eps must not be negative, got {}", eps);
  const Tensor products = mul(x1, x2);
  check_dtype(products, DType::kFloat32, "x1 or x2");
  const auto length = [&](const Tensor& x) {
    // Broadcasting changes a vector's length only along `dim` itself.
    Dims shape = x.shape();
    while (shape.size() < products.dim()) shape.insert(0, 1);
    if (products.dim() > 0) shape[wrap_dim(dim, products.dim())] = products.size(dim);
    return clamp(vector_norm(expand(to_float(x), shape), 2, {dim}), eps);
  };
  return div(div(sum(products, {dim}), length(x1)), length(x2));
}

/// The p-norm of x1 - x2 + eps over the last dimension.
TORCHLET_OP("pairwise_distance(Tensor x1, Tensor x2, float p=2, float eps=1e-06, bool keepdim=False) -> Tensor", torch,
            functional)
Tensor pairwise_distance(const Tensor& x1, const Tensor& x2, double p, double eps, bool keepdim) {
  return vector_norm(add(sub(x1, x2), eps), p, {-1}, keepdim);
}

/// The distances between all pairs of a matrix's rows: (0, 1), (0, 2), ..., (1, 2), and so on.
TORCHLET_OP("pdist(Tensor self, float p=2) -> Tensor", torch, functional)
TORCHLET_OP("_pdist_forward(Tensor self, float p=2) -> Tensor", aten)
Tensor pdist(const Tensor& self, double p) {
  check_points(self, p, "input");
  TORCHLET_CHECK(self.dim() == 2, "input must be a matrix, got shape {}", self.shape());
  const int64_t rows = self.size(0);
  Tensor result = zeros({Dims{rows, std::max<int64_t>(rows - 1, 0)}.product() / 2});
  for (int64_t row = 0, done = 0; done < result.numel() && self.numel() > 0; ++row) {
    const int64_t later = rows - row - 1;
    copy_(narrow(result, 0, done, later),
          vector_norm(sub(narrow(self, 0, row + 1, later), select(self, 0, row)), p, {1}));
    done += later;
  }
  return result;
}

/// The distances from each row of x1 [..., P, M] to each row of x2 [..., R, M], as [..., P, R].
TORCHLET_OP(
    "cdist(Tensor x1, Tensor x2, float p=2.0, "
    "str{use_mm_for_euclid_dist_if_necessary|use_mm_for_euclid_dist|donot_use_mm_for_euclid_dist} "
    "compute_mode='use_mm_for_euclid_dist_if_necessary') -> Tensor",
    torch)
Tensor cdist(const Tensor& x1, const Tensor& x2, double p, std::string_view compute_mode) {
  check_points(x1, p, "x1");
  check_points(x2, p, "x2");
  TORCHLET_CHECK(x1.size(-1) == x2.size(-1), "x1 and x2 must have the same number of columns, got shapes {} and {}",
                 x1.shape(), x2.shape());
  const int64_t rows = x1.size(-2);
  Dims shape = broadcast_shapes(x1.shape().slice(0, x1.dim() - 2), x2.shape().slice(0, x2.dim() - 2));
  shape.append({rows, x2.size(-2)});
  if (x1.numel() == 0 || x2.numel() == 0) return zeros(shape);

  constexpr int64_t kFewRows = 25;  // PyTorch's own limit.
  const bool is_small = compute_mode.ends_with("if_necessary") && std::max(rows, x2.size(-2)) <= kFewRows;
  if (p == 2 && compute_mode.starts_with("use_mm") && !is_small) return euclidean_by_product(x1, x2);

  // A few rows at a time, so that the differences stay in the cache.
  constexpr int64_t kDifferences = 1 << 16;
  Tensor result = Tensor::empty(shape);
  const int64_t step = std::max<int64_t>(kDifferences / (result.numel() / rows * x1.size(-1)), 1);
  for (int64_t row = 0; row < rows; row += step) {
    const Tensor differences = sub(unsqueeze(slice(x1, -2, row, row + step), -2), unsqueeze(x2, -3));
    copy_(slice(result, -2, row, row + step), vector_norm(differences, p, {-1}));
  }
  return result;
}

}  // namespace torchlet::ops
