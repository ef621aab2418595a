#include "kernels/attention.h"

#include <algorithm>
#include <array>

#include "kernels/parts.h"
#include "kernels/unpacked_product.h"
#include "kernels/vector_math.h"
#include "kernels/xnnpack.h"

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::kInfinity;
using simd::kLanes;
using simd::load;
using simd::store;
using xnnpack::kTileRows;

constexpr size_t kStep = 2 * kLanes;
constexpr size_t kPanelColumns = PackedMatrix::kPanelColumns;

size_t whole_steps(size_t count) { return round_up(count, kStep); }

// A depth below the matrix's own is right only within one panel.
void multiply_tile(size_t rows, size_t depth, size_t columns, const float* input, size_t input_stride,
                   const float* panel, float* output, size_t output_stride) {
  xnnpack::kGemm(rows, columns, depth * sizeof(float), input, input_stride * sizeof(float), panel, output,
                 output_stride * sizeof(float), kPanelColumns * sizeof(float), &xnnpack::kNoParameters);
}

void scale_row(const float* row, size_t count, float factor, float* output) {
  for (size_t at = 0; at < count; at += kLanes) store(output + at, load(row + at) * factor, count - at);
}

// A NaN is passed over here, and spreads through the sum that follows.
float largest_of(const float* row, size_t length) {
  Float4 even = simd::splat(-kInfinity);
  Float4 odd = even;
  for (size_t at = 0; at < length; at += kStep) {
    even = simd::at_least(even, load(row + at));
    odd = simd::at_least(odd, load(row + at + kLanes));
  }
  return simd::largest_lane(simd::at_least(even, odd));
}

// Replaces each score with exp((score - largest) × scale), and gives their sum.
float exponentiate(float* row, size_t length, float largest, float scale) {
  const Float4 origin = simd::splat(largest);
  const Float4 factor = simd::splat(scale * simd::kLog2E);
  Float4 total{};
  for (size_t at = 0; at < length; at += kStep) {
    const Float4 even = simd::exp2_of_weight((load(row + at) - origin) * factor);
    const Float4 odd = simd::exp2_of_weight((load(row + at + kLanes) - origin) * factor);
    store(row + at, even);
    store(row + at + kLanes, odd);
    total += even + odd;
  }
  return simd::sum_lanes(total);
}

}  // namespace

[[clang::minsize]] Attention::Attention(const AttentionPlan& plan)
    : plan_(plan),
      random_(plan.seed),
      row_length_(whole_steps(plan.keys)),
      scores_(Buffer::of<float>(int64_t{kTileRows} * row_length_)),
      staged_mask_(Buffer::of<float>(row_length_)) {
  if (plan.dropout > 0) draws_ = Buffer::of<float>(row_length_);
  if (plan.queries <= kMostUnpackedRows || plan.key_features == 0) return;
  keys_.emplace(plan.key_features, plan.keys);
  values_.emplace(plan.keys, plan.value_features);
}

void Attention::run(const AttentionHead& head, size_t begin, size_t end) {
  if (keys_) pack(head);
  for (size_t first = begin; first < end; first += kTileRows) {
    const size_t rows = std::min(kTileRows, end - first);
    const size_t visible = plan_.is_causal ? std::min(first + rows, plan_.keys) : plan_.keys;
    score(head, first, rows, visible);

    std::array<float, kTileRows> factors;
    for (size_t row = 0; row < rows; ++row)
      factors[row] = weigh(head, first + row, scores_.data<float>() + (row * row_length_), visible);

    // The outputs are normalised in place of the weights, which are usually many more.
    float* output = head.output + (first * plan_.output_stride);
    mix(head, rows, visible, output);
    for (size_t row = 0; row < rows; ++row, output += plan_.output_stride)
      scale_row(output, plan_.value_features, factors[row], output);
  }
}

void Attention::pack(const AttentionHead& head) {
  if (std::exchange(packed_key_, head.key) != head.key) keys_->pack(head.key, 1, plan_.key_stride, nullptr);
  if (std::exchange(packed_value_, head.value) != head.value) values_->pack(head.value, plan_.value_stride, 1, nullptr);
}

void Attention::score(const AttentionHead& head, size_t first, size_t rows, size_t visible) {
  const float* queries = head.query + (first * plan_.query_stride);
  auto* scores = scores_.data<float>();
  if (keys_) {
    multiply_tile(rows, plan_.key_features, visible, queries, plan_.query_stride, keys_->panel(0), scores, row_length_);
  } else if (plan_.key_features == 1) {
    for (size_t row = 0; row < rows; ++row) {
      for (size_t key = 0; key < visible; ++key)
        scores[(row * row_length_) + key] = queries[row * plan_.query_stride] * head.key[key * plan_.key_stride];
    }
  } else {
    multiply_unpacked(rows, plan_.key_features, visible, queries, plan_.query_stride, {head.key, 1, plan_.key_stride},
                      scores, row_length_);
  }
}

const float* Attention::mask_row(const Block& mask, size_t query) {
  Block row = mask;
  row.data += query * mask.row_step;
  if (mask.dtype == DType::kFloat32 && mask.column_step == sizeof(float))
    return reinterpret_cast<const float*>(row.data);

  auto* staged = staged_mask_.data<float>();
  if (std::exchange(staged_source_, row.data) == row.data) return staged;
  const bool is_bool = mask.dtype == DType::kBool;
  if (!is_bool || mask.column_step != 1) {
    // Bools go to the end, so that the floats which replace them never catch up.
    const size_t size = element_size(mask.dtype);
    std::byte* dense = staged_mask_.data() + ((sizeof(float) - size) * row_length_);
    copy_block(1, plan_.keys, row, {dense, mask.dtype, 0, size});
    row.data = dense;
  }
  const Float4 blocked = simd::splat(-kInfinity);
  for (size_t at = 0; is_bool && at < plan_.keys; at += kLanes) {
    const simd::Int4 attends = wasm_u32x4_extend_low_u16x8(wasm_u16x8_load8x8(row.data + at));
    store(staged + at, wasm_v128_and(blocked, attends == 0));
  }
  return staged;
}

float Attention::weigh(const AttentionHead& head, size_t query, float* scores, size_t visible) {
  // Without a mask, a positive scale keeps the order of the scores, and so can wait for the exponential.
  float scale = plan_.scale;
  if (head.mask.data != nullptr) {
    const float* mask = mask_row(head.mask, query);
    const Float4 factor = simd::splat(std::exchange(scale, 1));
    for (size_t at = 0; at < visible; at += kLanes)
      store(scores + at, simd::multiply_add(load(scores + at), factor, load(mask + at)));
  } else if (scale <= 0) {
    scale_row(scores, visible, std::exchange(scale, 1), scores);
  }

  const size_t length = whole_steps(visible);
#pragma clang loop vectorize(disable)
  for (size_t at = plan_.is_causal ? std::min(query + 1, visible) : visible; at < length; ++at) scores[at] = -kInfinity;
  const float largest = largest_of(scores, length);
  const float total = exponentiate(scores, length, largest == -kInfinity ? 0 : largest, scale);
  const float factor = total == 0 ? 0 : 1 / total;

  if (plan_.dropout > 0) {
    auto* draws = draws_.data<float>();
    random_.fill_uniform({draws, visible}, 0, 1);
    const Float4 kept = simd::splat(1 / (1 - plan_.dropout));
    for (size_t at = 0; at < visible; at += kLanes)
      store(scores + at, load(scores + at) * (load(draws + at) < plan_.dropout ? Float4{} : kept), visible - at);
  }
  if (head.weights != nullptr) {
    float* weights = head.weights + (query * plan_.keys);
    scale_row(scores, visible, factor, weights);
    std::fill(weights + visible, weights + plan_.keys, 0);
  }
  return factor;
}

void Attention::mix(const AttentionHead& head, size_t rows, size_t visible, float* output) {
  const auto* weights = scores_.data<float>();
  const size_t features = plan_.value_features;
  if (!values_) {
    multiply_unpacked(rows, visible, features, weights, row_length_, {head.value, plan_.value_stride, 1}, output,
                      plan_.output_stride);
    return;
  }
  const size_t width = visible == plan_.keys ? features : kPanelColumns;
  for (size_t column = 0; column < features; column += width) {
    multiply_tile(rows, visible, std::min(width, features - column), weights, row_length_, values_->panel(column),
                  output + column, plan_.output_stride);
  }
}

}  // namespace torchlet::kernels
