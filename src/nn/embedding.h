#pragma once

#include "nn/embedding.gen.h"
#include "ops/embedding.gen.h"

namespace torchlet::nn {

/// What the two kinds of lookup table share.
class EmbeddingTable : public Layer {
 protected:
  using Layer::Layer;

  void build() override;
  /// A layer's options, with the table that they should start from and its sizes.
  static void set_table(Options& options, const Tensor& embeddings);
};

/// A table of vectors, looked up by integer ids.
class Embedding : public EmbeddingTable {
  TORCHLET_LAYER(Embedding,
                 "int num_embeddings, int embedding_dim, int? padding_idx=None, float? max_norm=None, "
                 "float norm_type=2.0, bool scale_grad_by_freq=False, bool sparse=False, Tensor? _weight=None, "
                 "bool _freeze=False, $DEVICE",
                 "Tensor weight");

 public:
  /// A layer whose weight shares the storage of `embeddings`, which also replaces the sizes in `options`.
  static std::shared_ptr<Embedding> from_pretrained(const Tensor& embeddings,
                                                    EmbeddingOptions options = EmbeddingOptions(0, 0)) {
    set_table(options, embeddings);
    return std::make_shared<Embedding>(options);
  }

  TORCHLET_METHOD("forward(Tensor input) -> Tensor")
  Tensor compute(const Tensor& input) const {
    return ops::embedding(input, weight(), options_.padding_idx(), options_.max_norm(), options_.norm_type());
  }

  std::string extra_repr() const override {
    return describe("num_embeddings embedding_dim ?padding_idx ?max_norm ?norm_type ?scale_grad_by_freq ?sparse");
  }
};

/// The sum, mean or maximum of each bag of vectors, looked up by integer ids.
class EmbeddingBag : public EmbeddingTable {
  TORCHLET_LAYER(EmbeddingBag,
                 "int num_embeddings, int embedding_dim, float? max_norm=None, float norm_type=2.0, "
                 "bool scale_grad_by_freq=False, str{sum|mean|max} mode='mean', bool sparse=False, "
                 "Tensor? _weight=None, bool include_last_offset=False, int? padding_idx=None, $DEVICE",
                 "Tensor weight");

 public:
  /// A layer whose weight shares the storage of `embeddings`, which also replaces the sizes in `options`.
  static std::shared_ptr<EmbeddingBag> from_pretrained(const Tensor& embeddings,
                                                       EmbeddingBagOptions options = EmbeddingBagOptions(0, 0)) {
    set_table(options, embeddings);
    return std::make_shared<EmbeddingBag>(options);
  }

  TORCHLET_METHOD("forward(Tensor input, Tensor? offsets=None, Tensor? per_sample_weights=None) -> Tensor")
  Tensor compute(const Tensor& input, const Tensor& offsets, const Tensor& per_sample_weights) const {
    return ops::embedding_bag(input, weight(), offsets, options_.max_norm(), options_.norm_type(),
                              options_.scale_grad_by_freq(), options_.mode(), options_.sparse(), per_sample_weights,
                              options_.include_last_offset(), options_.padding_idx());
  }

  std::string extra_repr() const override {
    return describe("num_embeddings embedding_dim ?max_norm ?norm_type ?scale_grad_by_freq =mode! ?padding_idx");
  }
};

}  // namespace torchlet::nn
