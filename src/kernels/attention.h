// softmax(query × keyᵀ × scale + mask) × value, a few queries at a time, so that memory is linear in the lengths.
#pragma once

#include <optional>

#include "kernels/block_copy.h"
#include "kernels/packed_matrix.h"
#include "kernels/random.h"

namespace torchlet::kernels {

/// What all the heads share. Strides are between positions, in elements; each position's features are dense.
struct AttentionPlan {
  size_t queries;
  size_t keys;
  size_t key_features;
  size_t value_features;
  size_t query_stride;
  size_t key_stride;
  size_t value_stride;
  size_t output_stride;
  float scale;
  /// Query i sees the keys up to i.
  bool is_causal;
  float dropout;
  uint64_t seed;
};

struct AttentionHead {
  const float* query;
  const float* key;
  const float* value;
  /// [queries × keys]: floats to add, or bools that are true to attend. Its data is null if there is none.
  Block mask;
  float* output;
  /// Null, or where to write the weights, as dense [queries × keys].
  float* weights;
};

/// Runs heads one after another, in the same scratch memory. A query that may see no key gives zeros.
class Attention {
 public:
  /// There must be at least one key.
  explicit Attention(const AttentionPlan& plan);

  /// Computes the outputs of the queries from `begin` to `end`.
  void run(const AttentionHead& head, size_t begin, size_t end);

 private:
  void pack(const AttentionHead& head);
  void score(const AttentionHead& head, size_t first, size_t rows, size_t visible);
  const float* mask_row(const Block& mask, size_t query);
  /// Turns a row of scores into weights, but for a factor, which it returns.
  float weigh(const AttentionHead& head, size_t query, float* scores, size_t visible);
  void mix(const AttentionHead& head, size_t rows, size_t visible, float* output);

  AttentionPlan plan_;
  Random random_;
  /// The keys, rounded up to whole steps of the loops over a row.
  size_t row_length_;
  /// [a tile's queries, `row_length_`]. A vector holds four keys' scores.
  Buffer scores_;
  Buffer staged_mask_;
  Buffer draws_;
  /// Absent when there are too few queries to repay packing.
  std::optional<PackedMatrix> keys_;
  std::optional<PackedMatrix> values_;
  // Where the scratch memory's contents came from, since heads often share them.
  const std::byte* staged_source_ = nullptr;
  const float* packed_key_ = nullptr;
  const float* packed_value_ = nullptr;
};

}  // namespace torchlet::kernels
