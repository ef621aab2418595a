// The three transforms that all of `torch.fft` decomposes to.
#include <algorithm>

#include "ops/aten_fft.gen.h"
#include "ops/fft.gen.h"

namespace torchlet::ops {
namespace {

// ATen's `normalization` divides by 1, √n or n. Python's `norm` names the direction that divides by n.
std::string_view norm_for(int64_t normalization, bool is_forward) {
  TORCHLET_CHECK(normalization >= 0 && normalization <= 2, "normalization must be 0, 1 or 2, got {}", normalization);
  if (normalization == 1) return "ortho";
  return (normalization == 2) == is_forward ? "forward" : "backward";
}

}  // namespace

TORCHLET_OP("_fft_c2c(Tensor self, SymInt[] dim, int normalization, bool forward) -> Tensor", aten)
Tensor fft_c2c(const Tensor& self, const Dims& dim, int64_t normalization, bool forward) {
  return (forward ? fft_fftn : fft_ifftn)(self, std::nullopt, dim, norm_for(normalization, forward));
}

TORCHLET_OP("_fft_r2c(Tensor self, int[] dim, int normalization, bool onesided) -> Tensor", aten)
Tensor fft_r2c(const Tensor& self, const Dims& dim, int64_t normalization, bool onesided) {
  return (onesided ? fft_rfftn : fft_fftn)(self, std::nullopt, dim, norm_for(normalization, true));
}

TORCHLET_OP("_fft_c2r(Tensor self, int[] dim, int normalization, SymInt last_dim_size) -> Tensor", aten)
Tensor fft_c2r(const Tensor& self, const Dims& dim, int64_t normalization, int64_t last_dim_size) {
  Dims sizes = Dims::filled(std::max(dim.size() - 1, 0), -1);
  sizes.push_back(last_dim_size);
  return fft_irfftn(self, sizes, dim, norm_for(normalization, false));
}

}  // namespace torchlet::ops
