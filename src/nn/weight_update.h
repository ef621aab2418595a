#pragma once

#include "io/name_index.h"
#include "ops/quantized_weight.h"

namespace torchlet::nn {

/// New contents for several tensors, which all change or none does. Views and ties see the change, and where two
/// targets overlap the later one wins. Whatever can fail happens on new storages, which `commit` puts in place.
class WeightUpdate {
 public:
  /// Takes over `elements`: a row-major tensor of the target's shape and dtype, in a storage of its own.
  void add(const Tensor& target, const Tensor& elements);
  /// A target that is only part of a storage leaves it, so that the rest can be freed.
  void add(const Tensor& target, const Ref<ops::QuantizedWeight>& weight);

  /// Allocates nothing.
  void commit() const noexcept;

 private:
  struct Change {
    Tensor target;
    Tensor replacement;
    /// The target becomes the replacement. Otherwise their storages exchange contents.
    bool moves;
  };

  void replace_storage(const Tensor& target, const Tensor& replacement);

  Vector<Change> changes_;
  /// By the target's storage, its latest change.
  io::NameIndex latest_;
};

}  // namespace torchlet::nn
