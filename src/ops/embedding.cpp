// Looking up rows of a table.
#include <cmath>

#include "ops/arithmetic.gen.h"
#include "ops/creation.gen.h"
#include "ops/embedding.gen.h"
#include "ops/layout.h"
#include "ops/quantized_weight.h"
#include "ops/selection.h"
#include "ops/statistics.gen.h"

namespace torchlet::ops {
namespace {

void check_table(const Tensor& input, const Tensor& weight, std::optional<int64_t> padding_idx) {
  check_index_dtype(input, "input");
  TORCHLET_CHECK(weight.defined() && weight.dim() == 2, "weight must be [num_embeddings, embedding_dim], got {}",
                 Value(weight).describe());
  wrap_padding_idx(padding_idx, weight.shape()[0]);
}

// Shrinks, in the table itself, each of the chosen rows whose norm is above the limit.
[[clang::minsize]] void limit_norms(const Tensor& weight, const Tensor& input, double max_norm, double norm_type) {
  check_dtype(weight, DType::kFloat32, "weight");
  const Subscript rows{weight, {0}, {input}};
  const Tensor values = read_slices(rows, Negatives::kRefused);
  if (values.numel() == 0) return;
  const Tensor norms = vector_norm(values, norm_type, Dims{-1}, true);
  constexpr double kEpsilon = 1e-7;
  for (float& norm : std::span(norms.mutable_data<float>(), static_cast<size_t>(norms.numel()))) {
    norm = norm > max_norm ? static_cast<float>(max_norm / (norm + kEpsilon)) : 1;
  }
  write_slices(rows, Negatives::kRefused, mul(values, norms));
}

// Where each bag starts in the flattened input, and then where the last one ends.
[[clang::minsize]] Vector<int64_t> bag_bounds(const Tensor& input, const Tensor& offsets, bool include_last_offset) {
  Vector<int64_t> bounds;
  if (input.dim() == 2) {
    TORCHLET_CHECK(!offsets.defined(), "offsets must be null when input has two dimensions, whose rows are the bags");
    TORCHLET_CHECK(input.size(1) > 0, "the bags must not be empty, got input of shape {}", input.shape());
    for (int64_t row = 0; row <= input.size(0); ++row) bounds.push_back(row * input.size(1));
    return bounds;
  }

  TORCHLET_CHECK(input.dim() == 1, "input must have one or two dimensions, got shape {}", input.shape());
  TORCHLET_CHECK(offsets.defined() && offsets.dim() == 1, "offsets must have one dimension when input has, got {}",
                 Value(offsets).describe());
  check_index_dtype(offsets, "offsets");
  TORCHLET_CHECK(!include_last_offset || offsets.numel() > 0, "include_last_offset needs at least one offset");
  const Dense<int64_t> starts(offsets);
  for (const int64_t start : std::span(starts.data(), static_cast<size_t>(offsets.numel()))) {
    TORCHLET_CHECK(bounds.empty() ? start == 0 : start >= bounds.back() && start <= input.numel(),
                   "offsets must rise from 0 to at most input's length, {}, got {} at position {}", input.numel(),
                   start, bounds.size());
    bounds.push_back(start);
  }
  if (!include_last_offset) bounds.push_back(input.numel());
  return bounds;
}

[[gnu::noinline]] void scale_row(float* output, const float* row, size_t count, float factor) {
  for (size_t at = 0; at < count; ++at) output[at] = row[at] * factor;
}

}  // namespace

/// Checks `padding_idx`, and counts a negative one from the end.
TORCHLET_OP("wrap_padding_idx(int? padding_idx, int rows) -> int?")
std::optional<int64_t> wrap_padding_idx(std::optional<int64_t> padding_idx, int64_t rows) {
  if (!padding_idx) return {};
  TORCHLET_CHECK(*padding_idx >= -rows && *padding_idx < rows, "padding_idx must be within num_embeddings ({}), got {}",
                 rows, *padding_idx);
  return *padding_idx < 0 ? *padding_idx + rows : *padding_idx;
}

/// Looks up rows of `weight`. With `max_norm`, those rows are first scaled down, in `weight`, to at most that norm.
/// `padding_idx`, `scale_grad_by_freq` and `sparse` concern only gradients.
TORCHLET_OP(
    "embedding(Tensor input, Tensor weight, int? padding_idx=None, float? max_norm=None, float norm_type=2.0, "
    "bool scale_grad_by_freq=False, bool sparse=False) -> Tensor",
    functional)
TORCHLET_OP(
    "embedding(Tensor weight, Tensor indices:input, SymInt padding_idx=-1, bool scale_grad_by_freq=False, bool "
    "sparse=False) -> Tensor",
    aten)
Tensor embedding(const Tensor& input, const Tensor& weight, std::optional<int64_t> padding_idx,
                 std::optional<double> max_norm, double norm_type, bool /*scale_grad_by_freq*/, bool /*sparse*/) {
  check_table(input, weight, padding_idx);
  if (max_norm) limit_norms(weight, input, *max_norm, norm_type);
  if (QuantizedWeight* quantized = QuantizedWeight::of(weight)) {
    if (const auto first = quantized->first_channel_of(weight))
      return quantized->look_up(input, *first, weight.size(0));
  }
  return read_slices({weight, {0}, {input}}, Negatives::kRefused);
}

/// The sum, mean or maximum of each bag of rows of `weight`. The bags are the rows of `input`, or start at `offsets`
/// in it. Ids equal to `padding_idx` are left out, and an empty bag gives zeros.
TORCHLET_OP(
    "embedding_bag(Tensor input, Tensor weight, Tensor? offsets=None, float? max_norm=None, float norm_type=2, "
    "bool scale_grad_by_freq=False, str{sum|mean|max} mode='mean', bool sparse=False, "
    "Tensor? per_sample_weights=None, bool include_last_offset=False, int? padding_idx=None) -> Tensor",
    functional)
Tensor embedding_bag(const Tensor& input, const Tensor& weight, const Tensor& offsets, std::optional<double> max_norm,
                     double norm_type, bool scale_grad_by_freq, std::string_view mode, bool sparse,
                     const Tensor& per_sample_weights, bool include_last_offset, std::optional<int64_t> padding_idx) {
  check_table(input, weight, padding_idx);
  check_dtype(weight, DType::kFloat32, "weight");
  TORCHLET_CHECK(mode != "max" || !(scale_grad_by_freq || sparse),
                 "mode 'max' allows neither scale_grad_by_freq nor sparse");
  if (per_sample_weights.defined()) {
    TORCHLET_CHECK(mode == "sum", "per_sample_weights needs mode 'sum', got '{}'", mode);
    check_dtype(per_sample_weights, DType::kFloat32, "per_sample_weights");
    check_shape(per_sample_weights, input.shape(), "per_sample_weights");
  }
  const Vector<int64_t> bounds = bag_bounds(input, offsets, include_last_offset);
  if (max_norm) limit_norms(weight, input, *max_norm, norm_type);

  const int64_t rows = weight.shape()[0];
  const int64_t padding = wrap_padding_idx(padding_idx, rows).value_or(-1);
  const auto width = static_cast<size_t>(weight.shape()[1]);
  const Combine combine = mode == "max" ? Combine::kMax : Combine::kAdd;
  const Dense<int64_t> ids(input);
  const Dense<float> table(weight);
  const Dense<float> factors(per_sample_weights);
  const Buffer scaled = Buffer::of<float>(weight.shape()[1]);
  Tensor result = zeros({bounds.size() - 1, weight.shape()[1]});

  auto* output = result.mutable_data<float>();
  for (size_t bag = 0; bag + 1 < bounds.size(); ++bag, output += width) {
    int count = 0;
    for (int64_t at = bounds[bag]; at < bounds[bag + 1]; ++at) {
      if (ids[at] < 0 || ids[at] >= rows) fail<ErrorKind::kRange>("index {} is out of range [0, {})", ids[at], rows);
      if (ids[at] == padding) continue;
      const float* row = table.data() + (ids[at] * width);
      if (factors.data() != nullptr) {
        scale_row(scaled.data<float>(), row, width, factors[at]);
        row = scaled.data<float>();
      }
      kernels::combine_run(count++ == 0 ? Combine::kReplace : combine, DType::kFloat32,
                           reinterpret_cast<std::byte*>(output), reinterpret_cast<const std::byte*>(row),
                           width * sizeof(float));
    }
    if (count > 1 && mode == "mean") scale_row(output, output, width, 1 / static_cast<float>(count));
  }
  return result;
}

TORCHLET_OP("embedding_renorm_(Tensor(a!) self, Tensor indices, float max_norm, float norm_type) -> Tensor(a!)", aten)
Tensor embedding_renorm_(const Tensor& self, const Tensor& indices, double max_norm, double norm_type) {
  check_table(indices, self, std::nullopt);
  limit_norms(self, indices, max_norm, norm_type);
  return self;
}

}  // namespace torchlet::ops
