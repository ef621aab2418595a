// ATen's forms of contractions and distances.
#include "ops/aten_products.gen.h"
#include "ops/complex.gen.h"
#include "ops/contraction.gen.h"
#include "ops/distance.gen.h"
#include "ops/matmul.gen.h"

namespace torchlet::ops {
namespace {

// A letter for each dimension that is not in `dims`.
std::string letters_without(const Dims& dims, int rank) {
  const uint32_t mask = dim_mask(dims, rank);
  std::string letters;
  for (int dim = 0; dim < rank; ++dim) {
    if (!has_dim(mask, dim)) letters += static_cast<char>('a' + dim);
  }
  return letters;
}

}  // namespace

/// `path` suggests an order of multiplication, which changes only the rounding.
TORCHLET_OP("einsum(str equation, Tensor[] tensors, int[]? path=None) -> Tensor", aten)
Tensor aten_einsum(std::string_view equation, TensorList tensors, const Value& /*path*/) {
  return einsum(equation, tensors);
}

TORCHLET_OP("tensordot(Tensor self, Tensor other, int[] dims_self, int[] dims_other) -> Tensor", aten)
Tensor aten_tensordot(const Tensor& self, const Tensor& other, const Value& dims_self, const Value& dims_other) {
  return tensordot(self, other, Value::list({dims_self, dims_other}));
}

/// What `bilinear` decomposes to: the product of three tensors, each given new dimensions, summed over `sumdim`.
TORCHLET_OP(
    "_trilinear(Tensor i1, Tensor i2, Tensor i3, int[] expand1, int[] expand2, int[] expand3, int[] sumdim) -> Tensor",
    aten)
Tensor trilinear(const Tensor& i1, const Tensor& i2, const Tensor& i3, const Dims& expand1, const Dims& expand2,
                 const Dims& expand3, const Dims& sumdim) {
  const int rank = i1.dim() + expand1.size();
  return einsum(format("{},{},{}->{}", letters_without(expand1, rank), letters_without(expand2, rank),
                       letters_without(expand3, rank), letters_without(sumdim, rank)),
                {i1, i2, i3});
}

TORCHLET_OP("cdist(Tensor x1, Tensor x2, float p=2, int? compute_mode=None) -> Tensor", aten)
TORCHLET_OP("_cdist_forward(Tensor x1, Tensor x2, float p, int? compute_mode) -> Tensor", aten)
TORCHLET_OP("_euclidean_dist(Tensor x1, Tensor x2, int compute_mode=1) -> Tensor", aten)
Tensor aten_cdist(const Tensor& x1, const Tensor& x2, double p, std::optional<int64_t> compute_mode) {
  if (compute_mode.value_or(0) == 0) return cdist(x1, x2, p);
  return cdist(x1, x2, p, compute_mode == 1 ? "use_mm_for_euclid_dist" : "donot_use_mm_for_euclid_dist");
}

TORCHLET_OP("vdot(Tensor self, Tensor other) -> Tensor", aten)
Tensor vdot(const Tensor& self, const Tensor& other) { return dot(conj(self), other); }

}  // namespace torchlet::ops
