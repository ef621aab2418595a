#include "nn/saved_weights.h"

#include <array>

#include "io/elements.h"
#include "io/limits.h"
#include "nn/module.h"
#include "ops/arithmetic.gen.h"
#include "ops/copy.gen.h"
#include "ops/quantized_weight.h"
#include "ops/reduction.gen.h"
#include "ops/view.gen.h"

namespace torchlet::nn {
namespace {

using Recipe = SavedWeight::Recipe;

struct Spelling {
  Recipe recipe;
  /// What follows the weight's name in each part's key. The first part has the weight's shape.
  std::array<const char*, 3> endings;
};

// Endings that start with a dot are those of `nn.utils.parametrize`, whose keys have `parametrizations.` before the
// name.
constexpr std::string_view kParametrizations = "parametrizations.";
constexpr auto kSpellings = std::to_array<Spelling>({
    {Recipe::kWeightNorm, {"_v", "_g"}},
    {Recipe::kWeightNorm, {".original1", ".original0"}},
    {Recipe::kSpectralNorm, {"_orig", "_u", "_v"}},
    {Recipe::kSpectralNorm, {".original", ".0._u", ".0._v"}},
    {Recipe::kPruned, {"_orig", "_mask"}},
    {Recipe::kQuantized, {"", kScaleEnding}},
    // Before PyTorch 1.0, spectral norm saved its result and no v.
    {Recipe::kStored, {"", "_orig", "_u"}},
});

// The dimensions that weight norm's g has summed over, or nothing if g is not a norm of v.
std::optional<Dims> normed_dims(const Tensor& v, const Tensor& g) {
  if (g.dim() != 0 && g.dim() != v.dim()) return std::nullopt;
  Dims dims;
  for (int dim = 0; dim < v.dim(); ++dim) {
    if (g.dim() == 0 || g.size(dim) == 1) {
      dims.push_back(dim);
    } else if (g.size(dim) != v.size(dim)) {
      return std::nullopt;
    }
  }
  return dims.size() + 1 >= v.dim() ? std::optional(dims) : std::nullopt;
}

// The dimension that spectral norm takes as the matrix's rows, or -1. The sizes tell unless two are equal.
int row_dim(const Tensor& original, const Tensor& u, const Tensor& v, bool is_transposed) {
  if (u.dim() != 1 || v.dim() != 1 || u.numel() * v.numel() != original.numel()) return -1;
  if (is_transposed && original.dim() > 1 && original.size(1) == u.numel()) return 1;
  for (int dim = 0; dim < original.dim(); ++dim) {
    if (original.size(dim) == u.numel()) return dim;
  }
  return -1;
}

Tensor fold_weight_norm(const Tensor& v, const Tensor& g) {
  const Dims dims = *normed_dims(v, g);
  const Tensor squares = ops::mul(v, v);
  return ops::mul(v, ops::div(g, ops::sqrt(dims.empty() ? squares : ops::sum(squares, dims, true))));
}

// In eval mode PyTorch takes u and v as they are, with no power iteration.
Tensor fold_spectral_norm(const Tensor& original, const Tensor& u, const Tensor& v, bool is_transposed) {
  const Tensor rows_first = ops::movedim(original, {row_dim(original, u, v, is_transposed)}, {0});
  const Tensor matrix = ops::reshape(rows_first, {u.numel(), v.numel()});
  const Tensor sigma = ops::sum(ops::mul(ops::sum(ops::mul(matrix, v), Dims{1}, false), u), Dims{0}, false);
  return ops::div(original, sigma);
}

}  // namespace

SavedWeights::SavedWeights(const Value& checkpoint) {
  add_entries({}, checkpoint);

  io::NameIndex positions;
  const size_t count = size();
  for (size_t at = 0; at < count; ++at) {
    if (weights_[at].value.is_tensor()) positions.set(weights_[at].key, at);
  }
  for (size_t at = 0; at < count; ++at) add_derived_from(at, positions);
}

// Says whether `value` holds a tensor.
bool SavedWeights::add_entries(const std::string& path, const Value& value) {
  key_bytes_ += path.size();
  io::check_limit(key_bytes_, io::kMostTextBytes, "bytes of keys");

  const size_t first = size();
  bool has_tensor = false;
  if (value.is_dict()) {
    for (const auto& [key, item] : value.entries()) has_tensor |= add_entries(join_path(path, key), item);
  } else if (value.is_list()) {
    for (size_t at = 0; const Value& item : value.items())
      has_tensor |= add_entries(join_path(path, format("{}", at++)), item);
  }
  if (has_tensor || (path.empty() && value.is_dict())) return has_tensor;

  while (size() > first) weights_.pop_back();
  weights_.push_back({path, value});
  return value.is_tensor();
}

void SavedWeights::add_derived_from(size_t position, const io::NameIndex& positions) {
  for (const auto& [recipe, endings] : kSpellings) {
    const std::string_view key = weights_[position].key;
    const std::string_view first_ending = endings[0];
    if (!key.ends_with(first_ending)) continue;

    SavedWeight derived{std::string(key.substr(0, key.size() - first_ending.size())), weights_[position].value, recipe};
    bool is_complete = true;
    for (const char* ending : endings) {
      if (ending == nullptr || !is_complete) break;
      derived.parts.push_back(positions.find(derived.key + ending));
      is_complete = derived.parts.back() != io::NameIndex::kAbsent;
    }
    if (!is_complete || derived.parts[0] != position || !has_fitting_parts(derived)) continue;
    if (recipe == Recipe::kStored && positions.has(derived.key + "_v")) continue;

    if (first_ending.starts_with('.')) {
      const size_t name = derived.key.rfind('.') + 1;
      if (!std::string_view(derived.key).substr(0, name).ends_with(kParametrizations)) continue;
      derived.key.erase(name - kParametrizations.size(), kParametrizations.size());
    }
    weights_.push_back(std::move(derived));
  }
}

bool SavedWeights::has_fitting_parts(const SavedWeight& weight) const {
  const Tensor first = part(weight, 0);
  if (weight.recipe == Recipe::kWeightNorm) return normed_dims(first, part(weight, 1)).has_value();
  if (weight.recipe == Recipe::kSpectralNorm) return row_dim(first, part(weight, 1), part(weight, 2), false) >= 0;
  if (weight.recipe == Recipe::kQuantized)
    return ops::QuantizedWeight::channel_dim_of_parts(first, part(weight, 1)).has_value();
  return first.shape() == part(weight, 1).shape();
}

Tensor SavedWeights::read(size_t position, DType dtype, bool is_transposed) const {
  const SavedWeight& weight = weights_[position];
  if (weight.recipe == Recipe::kStored || weight.recipe == Recipe::kQuantized)
    return io::read_copy(weight.value.to_tensor(), dtype);

  const Tensor first = io::read_copy(part(weight, 0), DType::kFloat32);
  const Tensor second = io::read_copy(part(weight, 1), DType::kFloat32);
  if (weight.recipe == Recipe::kPruned) return io::read_copy(ops::mul(first, second), dtype);
  if (weight.recipe == Recipe::kWeightNorm) return io::read_copy(fold_weight_norm(first, second), dtype);
  return io::read_copy(fold_spectral_norm(first, second, part(weight, 2), is_transposed), dtype);
}

}  // namespace torchlet::nn
