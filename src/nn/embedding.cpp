#include "nn/embedding.h"

namespace torchlet::nn {

void EmbeddingTable::build() {
  const Dims shape = {option_at_least("num_embeddings", 0), option_at_least("embedding_dim", 0)};
  const std::optional<int64_t> padding =
      ops::wrap_padding_idx(from_value<std::optional<int64_t>>(option("padding_idx")), shape[0]);
  fields().update({{"padding_idx", padding}});

  const Tensor given = option("_weight").to_tensor();
  if (given.defined()) check_shape(given, shape, "_weight");
  register_parameter("weight", given.defined()
                                   ? given.alias()
                                   : ops::draw_lazily(shape, ops::Distribution::normal(0, 1), padding.value_or(-1)));
}

void EmbeddingTable::set_table(Options& options, const Tensor& embeddings) {
  TORCHLET_CHECK(embeddings.dim() == 2, "embeddings must be [num_embeddings, embedding_dim], got shape {}",
                 embeddings.shape());
  options.update(
      {{"num_embeddings", embeddings.size(0)}, {"embedding_dim", embeddings.size(1)}, {"_weight", embeddings}});
}

}  // namespace torchlet::nn
