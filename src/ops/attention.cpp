// Scaled dot-product attention.
#include "ops/attention.h"

#include <cmath>

#include "kernels/attention.h"
#include "kernels/parallel.h"
#include "ops/attention.gen.h"
#include "ops/copy.gen.h"
#include "ops/generator.h"
#include "ops/matrix_batch.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// As the query's, which they are grouped under.
Dims batch_with_heads_of(const Tensor& query, const Tensor& tensor) {
  TORCHLET_CHECK(
      query.dim() >= 3 && tensor.dim() >= 3 &&
          (tensor.size(-3) == query.size(-3) || (tensor.size(-3) > 0 && query.size(-3) % tensor.size(-3) == 0)),
      "with enable_gqa, the heads of key and value must divide those of query, got shapes {} and {}", tensor.shape(),
      query.shape());
  Dims batch = batch_shape(tensor);
  batch.back() = query.size(-3);
  return batch;
}

// The batch is left to `MatrixBatch`, since all the heads' scores together may be more than a tensor can count.
Tensor spread_mask(const Tensor& mask, const Dims& batch, int64_t queries, int64_t keys) {
  const Dims own = mask.dim() > 2 ? batch_shape(mask) : Dims();
  TORCHLET_CHECK(broadcast_shapes(own, batch) == batch, "the mask must broadcast to {}, got shape {}",
                 matrix_shape(batch, queries, keys), mask.shape());
  return expand(mask, matrix_shape(own, queries, keys));
}

// Threads share bands of queries, so that one long head is shared too.
template <class FindHead>
void run_heads(const kernels::AttentionPlan& plan, size_t heads, const FindHead& find_head) {
  constexpr size_t kBandQueries = 128;
  constexpr uint64_t kExponentialCost = 16;
  const size_t bands = (plan.queries + kBandQueries - 1) / kBandQueries;
  // Dropout's draws come from one sequence, and so from one thread.
  const uint64_t band_cost = plan.dropout > 0 ? 0
                                              : uint64_t{std::min(plan.queries, kBandQueries)} * plan.keys *
                                                    (plan.key_features + plan.value_features + kExponentialCost);

  Vector<kernels::Attention> workers;
  workers.reserve(kernels::thread_count());
  while (workers.size() < kernels::thread_count()) workers.emplace_back(plan);
  kernels::parallel_for(heads * bands, band_cost, [&](size_t begin, size_t end, size_t thread) {
    for (size_t item = begin; item < end; ++item) {
      const size_t first = item % bands * kBandQueries;
      workers[thread].run(find_head(item / bands), first, std::min(first + kBandQueries, plan.queries));
    }
  });
}

}  // namespace

void attend(const Tensor& query, const Tensor& key, const Tensor& value, const AttentionSettings& settings,
            const Tensor& output, const Tensor& weights) {
  TORCHLET_CHECK(settings.dropout_p >= 0 && settings.dropout_p <= 1, "dropout_p must be between 0 and 1, got {}",
                 settings.dropout_p);
  const Dims batch = batch_shape(output);
  const Tensor mask =
      settings.mask.defined() ? spread_mask(settings.mask, batch, query.size(-2), key.size(-2)) : Tensor();
  if (output.numel() == 0) return;
  if (key.size(-2) == 0) {
    zero_(output);
    return;
  }

  const MatrixBatch queries = MatrixBatch::with_dense_rows(query, batch);
  const MatrixBatch keys = MatrixBatch::with_dense_rows(key, batch);
  const MatrixBatch values = MatrixBatch::with_dense_rows(value, batch);
  const MatrixBatch outputs(output, batch);
  const std::optional<MatrixBatch> masks = mask.defined() ? std::optional(MatrixBatch(mask, batch)) : std::nullopt;
  Buffer::check_size(key.size(-2));
  const kernels::AttentionPlan plan{
      .queries = queries.rows,
      .keys = keys.rows,
      .key_features = keys.columns,
      .value_features = values.columns,
      .query_stride = queries.row_stride,
      .key_stride = keys.row_stride,
      .value_stride = values.row_stride,
      .output_stride = outputs.row_stride,
      .scale = static_cast<float>(settings.scale.value_or(1 / std::sqrt(std::max<double>(keys.columns, 1)))),
      .is_causal = settings.is_causal,
      .dropout = static_cast<float>(settings.dropout_p),
      .seed = settings.dropout_p > 0 ? reserve_seed() : 0};

  float* all_weights = weights.defined() ? weights.mutable_data<float>() : nullptr;
  const size_t mask_size = masks ? element_size(mask.dtype()) : 0;
  run_heads(plan, outputs.count(), [&](size_t at) {
    kernels::AttentionHead head{queries.at(at), keys.at(at), values.at(at), {}, outputs.at(at), nullptr};
    if (masks)
      head.mask = {masks->bytes_at(at), mask.dtype(), masks->row_stride * mask_size, masks->column_stride * mask_size};
    if (all_weights != nullptr) head.weights = all_weights + (at * plan.queries * plan.keys);
    return head;
  });
}

/// softmax(query × keyᵀ × scale + attn_mask) × value, in memory linear in the lengths. A bool mask is true to attend,
/// and a query that may see no key gives zeros. With `enable_gqa`, groups of query heads share a key and value head.
TORCHLET_OP(
    "scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, "
    "float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor",
    functional)
Tensor scaled_dot_product_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                                    const Tensor& attn_mask, double dropout_p, bool is_causal,
                                    std::optional<double> scale, bool enable_gqa) {
  check_dtype(query, DType::kFloat32, "query");
  check_dtype(key, DType::kFloat32, "key");
  check_dtype(value, DType::kFloat32, "value");
  TORCHLET_CHECK(query.dim() >= 2 && key.dim() >= 2 && value.dim() >= 2 && query.size(-1) == key.size(-1) &&
                     key.size(-2) == value.size(-2),
                 "query, key and value must be [..., L, E], [..., S, E] and [..., S, Ev], got shapes {}, {} and {}",
                 query.shape(), key.shape(), value.shape());
  TORCHLET_CHECK(!attn_mask.defined() || attn_mask.dtype() == DType::kBool || attn_mask.dtype() == DType::kFloat32,
                 "attn_mask must have dtype bool or float32, got {}", attn_mask.dtype());

  Dims batch = batch_shape(query);
  bool is_uniform = query.dim() == 4 && query.stride(-1) == 1 && query.size(-1) == value.size(-1);
  for (const Tensor* tensor : {&key, &value}) {
    const Dims own = enable_gqa ? batch_with_heads_of(query, *tensor) : batch_shape(*tensor);
    is_uniform &= own == batch && tensor->stride(-1) == 1;
    batch = broadcast_shapes(batch, own);
  }

  // Where PyTorch's fused kernel runs, the result has the query's order of strides, so merging the heads is free.
  const Dims shape = matrix_shape(batch, query.size(-2), value.size(-1));
  const bool keeps_order =
      is_uniform && !query.is_contiguous() && dropout_p == 0 && (!attn_mask.defined() || attn_mask.dim() % 2 == 0);
  Tensor output = keeps_order ? empty_for({query}, shape, DType::kFloat32) : Tensor();
  if (!keeps_order || output.stride(-1) != 1 || is_channels_last(output)) output = Tensor::empty(shape);
  attend(query, key, value, {attn_mask, dropout_p, is_causal, scale}, output, {});
  return output;
}

}  // namespace torchlet::ops
