// A checkpoint as a flat list of what a module could load from it.
#pragma once

#include <string>

#include "io/name_index.h"
#include "tensor/value.h"

namespace torchlet::nn {

/// What follows a quantized weight's key in that of its scales. No tensor's name has a dot, so it clashes with none.
inline constexpr const char* kScaleEnding = ".scale";

struct SavedWeight {
  /// How the weight comes from its `parts`.
  enum class Recipe : uint8_t {
    kStored,        // It is `value`, and any parts are left over from computing it.
    kWeightNorm,    // From v and g.
    kSpectralNorm,  // From the original, u and v.
    kPruned,        // From the original and a mask.
    kQuantized,     // From int8 values and their scales.
  };

  /// The dotted path through nested dicts and lists.
  std::string key;
  /// A tensor of the weight's shape. Otherwise a value that holds no tensor, which is not taken apart.
  Value value;
  Recipe recipe = Recipe::kStored;
  /// The positions of the entries that this one stands for. It has none if it is an entry of the checkpoint itself.
  Vector<size_t> parts;
};

/// The checkpoint's own entries, followed by the weights that PyTorch's reparametrisations would compute from them.
class SavedWeights {
 public:
  explicit SavedWeights(const Value& checkpoint);

  size_t size() const { return weights_.size(); }
  const SavedWeight& operator[](size_t position) const { return weights_[position]; }

  /// A row-major copy of a weight, in a storage of its own. `is_transposed` says that it is a transposed
  /// convolution's, whose spectral norm takes dimension 1 as the rows. A quantized weight gives only its values.
  Tensor read(size_t position, DType dtype, bool is_transposed) const;
  Tensor part(const SavedWeight& weight, size_t index) const { return weights_[weight.parts[index]].value.to_tensor(); }

 private:
  bool add_entries(const std::string& path, const Value& value);
  void add_derived_from(size_t position, const io::NameIndex& positions);
  bool has_fitting_parts(const SavedWeight& weight) const;

  Vector<SavedWeight> weights_;
  int64_t key_bytes_ = 0;
};

}  // namespace torchlet::nn
