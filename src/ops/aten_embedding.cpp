// ATen's forms of embedding.
#include <array>

#include "ops/aten_embedding.gen.h"
#include "ops/copy.gen.h"
#include "ops/embedding.gen.h"

namespace torchlet::ops {

TORCHLET_OP("embedding_renorm(Tensor self, Tensor indices, float max_norm, float norm_type) -> Tensor", aten)
Tensor embedding_renorm(const Tensor& self, const Tensor& indices, double max_norm, double norm_type) {
  return embedding_renorm_(clone(self), indices, max_norm, norm_type);
}

TORCHLET_FRAGMENT(BAG,
                  "Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool "
                  "sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False")

/// The last three results serve only the backward pass, and are `None`.
TORCHLET_OP("embedding_bag($BAG, int? padding_idx=None) -> Any", aten)
Value aten_embedding_bag(const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
                         int64_t mode, bool sparse, const Tensor& per_sample_weights, bool include_last_offset,
                         std::optional<int64_t> padding_idx) {
  constexpr std::array<std::string_view, 3> kModes = {"sum", "mean", "max"};
  TORCHLET_CHECK(mode >= 0 && mode < kModes.size(), "mode must be 0, 1 or 2, got {}", mode);
  return Value::list({embedding_bag(indices, weight, offsets, std::nullopt, 2, scale_grad_by_freq, kModes[mode], sparse,
                                    per_sample_weights, include_last_offset, padding_idx),
                      {},
                      {},
                      {}});
}

/// Here a `padding_idx` of -1 is none, not the last row.
TORCHLET_OP("_embedding_bag($BAG, int padding_idx=-1) -> Any", aten)
TORCHLET_OP("_embedding_bag_forward_only($BAG, int padding_idx=-1) -> Any", aten)
Value core_embedding_bag(const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
                         int64_t mode, bool sparse, const Tensor& per_sample_weights, bool include_last_offset,
                         std::optional<int64_t> padding_idx) {
  return aten_embedding_bag(weight, indices, offsets, scale_grad_by_freq, mode, sparse, per_sample_weights,
                            include_last_offset, padding_idx < 0 ? std::nullopt : padding_idx);
}

}  // namespace torchlet::ops
