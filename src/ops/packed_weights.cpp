#include "ops/packed_weights.h"

#include <typeinfo>

#include "ops/deep_product.h"
#include "ops/layout.h"
#include "ops/quantized_weight.h"
#include "ops/view.gen.h"

namespace torchlet::ops {
namespace {

// Enough for a flat storage that holds a deep network's weights; and a bound, for a loop over slices of one.
constexpr size_t kMostEntries = 64;

// A very deep weight is packed in parts, each at least half of `kMostDepth` deep, and all must stay.
bool has_room(size_t entries, const Tensor& weight) {
  constexpr size_t kSmallestPartBytes = kMostDepth / 2 * sizeof(float);
  return entries < kMostEntries || (weight.nbytes() >= kSmallestPartBytes &&
                                    entries - kMostEntries < 2 * (weight.storage().size() / weight.nbytes()));
}

struct BiasKey {
  uint64_t version = 0;
  int64_t offset = 0;
  int64_t stride = 0;

  static BiasKey of(const Tensor& bias) {
    return bias.defined() ? BiasKey{bias.storage().version(), bias.offset(), bias.strides()[0]} : BiasKey{};
  }
  bool operator==(const BiasKey&) const = default;
};

struct Entry final : PackedWeights {
  Entry(const Tensor& weight, const Tensor& bias, Arrangement arrange)
      : offset(weight.offset()),
        shape(weight.shape()),
        strides(weight.strides()),
        bias(BiasKey::of(bias)),
        arrange(arrange) {}

  bool is_of(const Tensor& weight, int64_t group_count) const {
    return offset == weight.offset() && groups.size() == group_count && shape == weight.shape() &&
           strides == weight.strides();
  }

  int64_t offset;
  Dims shape;
  Dims strides;
  BiasKey bias;
  Arrangement arrange;
  /// What an int8 matrix borrows.
  Ref<QuantizedWeight> quantized;
};

// Nothing for a weight that is not quantized along its rows, which is then packed from its floats.
Ref<Entry> borrow_quantized(const Tensor& weight, const Tensor& bias) {
  QuantizedWeight* whole = QuantizedWeight::of(weight);
  const std::optional<size_t> first = whole != nullptr ? whole->first_channel_of(weight) : std::nullopt;
  if (!first) return {};

  const auto columns = static_cast<size_t>(weight.shape()[0]);
  const bool starts_panel = *first % kernels::PackedMatrix::kPanelColumns == 0;
  Ref<Entry> entry = make_ref<Entry>(weight, bias, nullptr);
  entry->quantized = starts_panel ? Ref(whole) : whole->narrow(*first, columns);
  entry->groups.emplace_back(entry->quantized->matrix(), starts_panel ? *first : 0, columns, Dense<float>(bias).data());
  return entry;
}

[[gnu::noinline]] Ref<Entry> pack(const Tensor& given, const Tensor& bias, int64_t groups, Arrangement arrange) {
  if (Ref<Entry> entry = borrow_quantized(given, bias)) return entry;
  const Tensor weight = arrange != nullptr ? arrange(given, groups) : given;
  const auto columns = static_cast<size_t>(weight.shape()[0] / groups);
  const auto depth = static_cast<size_t>(weight.shape().slice(1).product());
  const Dense<float> biases(bias);

  // A matrix is packed from wherever it lies; a convolution's filters are first put channels-last.
  const bool is_matrix = weight.dim() == 2;
  const Dense<float> filters(is_matrix ? Tensor() : movedim(weight, {1}, {-1}));
  const Located matrix = is_matrix ? locate(weight) : Located{};
  const float* weights = is_matrix ? matrix.as<float>() : filters.data();
  const size_t column_stride = is_matrix ? static_cast<size_t>(matrix.strides[0]) : depth;
  const size_t depth_stride = is_matrix ? static_cast<size_t>(matrix.strides[1]) : 1;

  Ref<Entry> entry = make_ref<Entry>(given, bias, arrange);
  entry->groups.reserve(static_cast<size_t>(groups));
  for (size_t first = 0; entry->groups.size() < groups; first += columns) {
    entry->groups.emplace_back(depth, columns)
        .pack(weights + (first * column_stride), depth_stride, column_stride,
              bias.defined() ? biases.data() + first : nullptr);
  }
  return entry;
}

}  // namespace

Ref<PackedWeights> packed_weights(const Tensor& weight, const Tensor& bias, int64_t groups, Arrangement arrange) {
  Ref<Storage::Derived>& head = weight.storage().derived();
  Ref<Storage::Derived>* link = &head;
  for (size_t count = 1; *link; ++count) {
    Storage::Derived& derived = **link;
    auto* entry = typeid(derived) == typeid(Entry) ? static_cast<Entry*>(&derived) : nullptr;
    const bool same_weight = entry != nullptr && entry->arrange == arrange && entry->is_of(weight, groups);
    if (same_weight && entry->bias == BiasKey::of(bias)) [[likely]]
      return Ref<PackedWeights>(entry);

    // One weight may serve with a bias and without; but a new bias replaces the last, which has usually been changed.
    if ((same_weight && bias.defined() && entry->bias.version != 0) || !has_room(count, weight)) {
      *link = derived.next;
    } else {
      link = &derived.next;
    }
  }

  Ref<Entry> entry = pack(weight, bias, groups, arrange);
  entry->next = std::exchange(head, entry);
  return entry;
}

}  // namespace torchlet::ops
