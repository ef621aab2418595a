#pragma once

#include "nn/embedding.gen.h"
#include "ops/indexing.gen.h"

namespace torchlet::nn {

/// A table of vectors, looked up by integer ids.
class Embedding : public Layer {
  TORCHLET_LAYER(Embedding,
                 "int num_embeddings, int embedding_dim, int? padding_idx=None, float? max_norm=None, "
                 "float norm_type=2.0, bool scale_grad_by_freq=False, bool sparse=False, Tensor? _weight=None, "
                 "bool _freeze=False, $DEVICE",
                 "Tensor weight");

 public:
  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::embedding(input, weight(), options_.padding_idx(), options_.max_norm(), options_.norm_type());
  }

  std::string extra_repr() const override {
    return describe("num_embeddings embedding_dim ?padding_idx ?max_norm ?norm_type ?scale_grad_by_freq ?sparse");
  }

 private:
  void build() override {
    const Dims shape = {option_at_least("num_embeddings", 0), option_at_least("embedding_dim", 0)};
    if (const std::optional<int64_t> padding = options_.padding_idx()) {
      TORCHLET_CHECK(*padding >= -shape[0] && *padding < shape[0],
                     "padding_idx must be within num_embeddings ({}), got {}", shape[0], *padding);
      if (*padding < 0) options_.padding_idx(*padding + shape[0]);
    }

    const Tensor given = options_._weight();
    if (given.defined()) check_shape(given, shape, "_weight");
    register_parameter("weight", given.defined() ? given.alias()
                                                 : ops::draw_lazily(shape, ops::Distribution::normal(0, 1),
                                                                    options_.padding_idx().value_or(-1)));
  }
};

}  // namespace torchlet::nn
