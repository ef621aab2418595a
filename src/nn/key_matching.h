// Decides which of a checkpoint's weights goes to which of a module's tensors.
#pragma once

#include "nn/module.h"
#include "nn/saved_weights.h"

namespace torchlet::nn {

struct Assignment {
  Tensor target;
  const Module* owner;
  /// A position in the `SavedWeights`.
  size_t source;
};

struct Matching {
  /// In the order of the module's state dict. Every shape fits.
  Vector<Assignment> assignments;
  IncompatibleKeys incompatible;
};

/// Finds the prefix if none is given. Throws an error that lists every fault, unless `options` allows them.
Matching match_keys(const Module& module, const SavedWeights& saved, const LoadOptions& options);

}  // namespace torchlet::nn
