// Attention over several heads, with the projections around it.
#include <array>
#include <limits>

#include "ops/arithmetic.gen.h"
#include "ops/attention.h"
#include "ops/comparison.gen.h"
#include "ops/creation.gen.h"
#include "ops/join.gen.h"
#include "ops/matmul.gen.h"
#include "ops/multi_head_attention.gen.h"
#include "ops/reduction.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

enum Input : uint8_t { kQuery, kKey, kValue, kInputCount };

// One call. Between the projections, tensors are views of shape [batch, heads, positions, features].
class Heads {
 public:
  Heads(const MultiHeadAttention& arguments, const Tensor& query, const Tensor& key, const Tensor& value)
      : arguments_(arguments),
        inputs_{query, key, value},
        is_batched_(query.dim() == 3),
        length_axis_(is_batched_ && arguments.batch_first ? 1 : 0) {
    check_inputs();
    batch_ = is_batched_ ? query.shape()[1 - length_axis_] : 1;
    features_ = arguments.embed_dim / arguments.num_heads;
  }

  TensorPair run() {
    project();
    const int64_t given_keys = heads_[kKey].size(2);
    add_extra_keys();

    const MultiHeadAttention& given = arguments_;
    TORCHLET_CHECK(!given.is_causal || given.attn_mask.defined(),
                   "is_causal is only a hint about attn_mask, which must be given too; "
                   "nn.Transformer.generate_square_subsequent_mask makes one");
    const bool uses_hint = given.is_causal && !given.key_padding_mask.defined() && !given.need_weights;
    const Tensor mask = uses_hint ? Tensor() : merge_masks(given_keys);

    const Tensor mixed = Tensor::empty(inputs_[kQuery].shape());
    Tensor weights = given.need_weights
                         ? Tensor::empty({batch_, given.num_heads, heads_[kQuery].size(2), heads_[kKey].size(2)})
                         : Tensor();
    attend(heads_[kQuery], heads_[kKey], heads_[kValue], {mask, given.dropout_p, uses_hint}, split_heads(mixed, 0),
           weights);

    if (given.need_weights && given.average_attn_weights) weights = mean(weights, Dims{1});
    if (given.need_weights && !is_batched_) weights = select(weights, 0, 0);
    return {linear(mixed, given.out_proj_weight, given.out_proj_bias), weights};
  }

 private:
  void check_inputs() const {
    const auto& [query, key, value] = inputs_;
    const int64_t embed_dim = arguments_.embed_dim;
    TORCHLET_CHECK((query.dim() == 2 || is_batched_) && key.dim() == query.dim() && value.dim() == query.dim(),
                   "query, key and value must all have 3 dimensions, or 2 without a batch, got shapes {}, {} and {}",
                   query.shape(), key.shape(), value.shape());
    TORCHLET_CHECK(query.size(-1) == embed_dim, "query's last dimension must be embed_dim ({}), got shape {}",
                   embed_dim, query.shape());
    TORCHLET_CHECK(arguments_.num_heads > 0 && embed_dim > 0 && embed_dim % arguments_.num_heads == 0,
                   "num_heads must divide embed_dim, and both be positive, got {} and {}", arguments_.num_heads,
                   embed_dim);
    TORCHLET_CHECK(key.shape().slice(0, key.dim() - 1) == value.shape().slice(0, key.dim() - 1) &&
                       (!is_batched_ || query.size(1 - length_axis_) == key.size(1 - length_axis_)),
                   "key and value must have one length, and query's batch size, got shapes {}, {} and {}", key.shape(),
                   value.shape(), query.shape());
  }

  // `projected` is row-major, and the wanted features start at `first` in its last dimension.
  Tensor split_heads(const Tensor& projected, int64_t first) const {
    const Dims& strides = projected.strides();
    return projected.restrided({batch_, arguments_.num_heads, projected.shape()[length_axis_], features_},
                               {is_batched_ ? strides[1 - length_axis_] : 0, features_, strides[length_axis_], 1},
                               projected.offset() + first);
  }

  void project() {
    const MultiHeadAttention& given = arguments_;
    const int64_t size = given.embed_dim;
    const bool is_packed = given.in_proj_weight.defined();
    if (is_packed) check_shape(given.in_proj_weight, {kInputCount * size, size}, "in_proj_weight");
    if (given.in_proj_bias.defined()) check_shape(given.in_proj_bias, {kInputCount * size}, "in_proj_bias");

    if (is_packed && inputs_[kQuery].is_alias_of(inputs_[kKey]) && inputs_[kKey].is_alias_of(inputs_[kValue])) {
      const Tensor all = linear(inputs_[kQuery], given.in_proj_weight, given.in_proj_bias);
      for (int input = 0; input < kInputCount; ++input) heads_[input] = split_heads(all, input * size);
    } else {
      const std::array<const Tensor*, kInputCount> separate = {&given.q_proj_weight, &given.k_proj_weight,
                                                               &given.v_proj_weight};
      for (int input = 0; input < kInputCount; ++input) {
        const auto part_of = [&](const Tensor& all) {
          return all.defined() ? narrow(all, 0, input * size, size) : all;
        };
        const Tensor weight = is_packed ? part_of(given.in_proj_weight) : *separate[input];
        check_dtype(weight, DType::kFloat32, "in_proj_weight, or each of the separate weights,");
        TORCHLET_CHECK(weight.dim() == 2 && weight.size(0) == size && weight.size(1) == inputs_[input].size(-1),
                       "a projection of shape {} must take its input, of shape {}, to embed_dim ({})", weight.shape(),
                       inputs_[input].shape(), size);
        heads_[input] = split_heads(linear(inputs_[input], weight, part_of(given.in_proj_bias)), 0);
      }
    }

    use_static(kKey, given.static_k, "static_k");
    use_static(kValue, given.static_v, "static_v");
    TORCHLET_CHECK(heads_[kKey].size(2) == heads_[kValue].size(2),
                   "there must be as many keys as values, got {} and {}", heads_[kKey].size(2), heads_[kValue].size(2));
  }

  void use_static(Input input, const Tensor& given, const char* name) {
    if (!given.defined()) return;
    TORCHLET_CHECK(!arguments_.bias_k.defined(), "bias_k and bias_v cannot be added to {}", name);
    check_dtype(given, DType::kFloat32, name);
    check_shape(given, {batch_ * arguments_.num_heads, given.size(1), features_}, name);
    heads_[input] = unflatten(given, 0, {batch_, arguments_.num_heads});
  }

  void add_extra_keys() {
    TORCHLET_CHECK(arguments_.bias_k.defined() == arguments_.bias_v.defined(),
                   "bias_k and bias_v must be given together");
    const Dims shape = {batch_, arguments_.num_heads, 1, features_};
    for (const Input input : {kKey, kValue}) {
      if (const Tensor& bias = input == kKey ? arguments_.bias_k : arguments_.bias_v; bias.defined()) {
        check_dtype(bias, DType::kFloat32, "bias_k and bias_v");
        heads_[input] = cat({heads_[input], expand(reshape(bias, shape.slice(1)), shape)}, 2);
      }
      if (arguments_.add_zero_attn) heads_[input] = cat({heads_[input], zeros(shape)}, 2);
    }
  }

  // The masks cover the first `given_keys`; the extra keys are open to every query.
  Tensor merge_masks(int64_t given_keys) const {
    const int64_t queries = heads_[kQuery].size(2);
    Tensor mask = additive_mask(arguments_.attn_mask, "attn_mask");
    if (mask.defined() && mask.dim() == 3) {
      check_shape(mask, {batch_ * arguments_.num_heads, queries, given_keys}, "attn_mask");
      mask = unflatten(mask, 0, {batch_, arguments_.num_heads});
    } else if (mask.defined()) {
      check_shape(mask, {queries, given_keys}, "attn_mask");
    }

    if (Tensor padding = additive_mask(arguments_.key_padding_mask, "key_padding_mask"); padding.defined()) {
      check_shape(padding, is_batched_ ? Dims{batch_, given_keys} : Dims{given_keys}, "key_padding_mask");
      padding = view(padding, {batch_, 1, 1, given_keys});
      mask = mask.defined() ? add(mask, padding) : padding;
    }

    if (!mask.defined() || heads_[kKey].size(2) == given_keys) return mask;
    Dims extra = mask.shape();
    extra.back() = heads_[kKey].size(2) - given_keys;
    return cat({mask, zeros(extra)}, -1);
  }

  const MultiHeadAttention& arguments_;
  std::array<Tensor, kInputCount> inputs_;
  std::array<Tensor, kInputCount> heads_;
  bool is_batched_;
  int length_axis_;
  int64_t batch_;
  int64_t features_;
};

}  // namespace

TensorPair MultiHeadAttention::run(const Tensor& query, const Tensor& key, const Tensor& value) const {
  return Heads(*this, query, key, value).run();
}

Tensor additive_mask(const Tensor& mask, const char* name) {
  if (!mask.defined() || mask.dtype() == DType::kFloat32) return mask;
  TORCHLET_CHECK(mask.dtype() == DType::kBool, "{} must have dtype bool or float32, got {}", name, mask.dtype());
  return where(mask, -std::numeric_limits<double>::infinity(), 0.0);
}

/// `nn.MultiheadAttention` as a function, on [length, batch, features]. A bool mask is true to block. The weights are
/// null unless `need_weights` is set.
TORCHLET_OP(
    "multi_head_attention_forward(Tensor query, Tensor key, Tensor value, int embed_dim_to_check, int num_heads, "
    "Tensor? in_proj_weight, Tensor? in_proj_bias, Tensor? bias_k, Tensor? bias_v, bool add_zero_attn, "
    "float dropout_p, Tensor out_proj_weight, Tensor? out_proj_bias, bool training=True, "
    "Tensor? key_padding_mask=None, bool need_weights=True, Tensor? attn_mask=None, "
    "bool use_separate_proj_weight=False, Tensor? q_proj_weight=None, Tensor? k_proj_weight=None, "
    "Tensor? v_proj_weight=None, Tensor? static_k=None, Tensor? static_v=None, bool average_attn_weights=True, "
    "bool is_causal=False) -> (Tensor output, Tensor? weights)",
    functional)
TensorPair multi_head_attention_forward(const Tensor& query, const Tensor& key, const Tensor& value,
                                        int64_t embed_dim_to_check, int64_t num_heads, const Tensor& in_proj_weight,
                                        const Tensor& in_proj_bias, const Tensor& bias_k, const Tensor& bias_v,
                                        bool add_zero_attn, double dropout_p, const Tensor& out_proj_weight,
                                        const Tensor& out_proj_bias, bool training, const Tensor& key_padding_mask,
                                        bool need_weights, const Tensor& attn_mask, bool use_separate_proj_weight,
                                        const Tensor& q_proj_weight, const Tensor& k_proj_weight,
                                        const Tensor& v_proj_weight, const Tensor& static_k, const Tensor& static_v,
                                        bool average_attn_weights, bool is_causal) {
  if (!use_separate_proj_weight) check_dtype(in_proj_weight, DType::kFloat32, "in_proj_weight");
  const MultiHeadAttention attention{.embed_dim = embed_dim_to_check,
                                     .num_heads = num_heads,
                                     .in_proj_weight = use_separate_proj_weight ? Tensor() : in_proj_weight,
                                     .q_proj_weight = q_proj_weight,
                                     .k_proj_weight = k_proj_weight,
                                     .v_proj_weight = v_proj_weight,
                                     .in_proj_bias = in_proj_bias,
                                     .bias_k = bias_k,
                                     .bias_v = bias_v,
                                     .out_proj_weight = out_proj_weight,
                                     .out_proj_bias = out_proj_bias,
                                     .static_k = static_k,
                                     .static_v = static_v,
                                     .key_padding_mask = key_padding_mask,
                                     .attn_mask = attn_mask,
                                     .dropout_p = training ? dropout_p : 0,
                                     .add_zero_attn = add_zero_attn,
                                     .need_weights = need_weights,
                                     .average_attn_weights = average_attn_weights,
                                     .is_causal = is_causal};
  return attention.run(query, key, value);
}

}  // namespace torchlet::ops
