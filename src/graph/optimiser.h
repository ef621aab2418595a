#pragma once

#include "graph/graph.h"

namespace torchlet::graph {

/// Each can be turned off, to compare a program with its unoptimised self.
struct Passes {
  /// Computes once what depends only on weights and constants, and drops what nothing reads.
  bool fold_constants = true;
  /// Drops copies, and in-place forms, that nothing could tell from their absence.
  bool drop_copies = true;
  bool fold_batch_norm = true;
  /// Runs a residual add and the ReLU after it as one pass, in the storage of an input that is no longer needed.
  bool fuse_activations = true;
  /// Runs a product with a weight, and the bias added to it, as `linear`, which keeps them packed.
  bool pack_products = true;
  /// Runs the products that share an input as one, a GELU inside its product, and a residual add inside its norm.
  bool fuse_products = true;
};

/// Puts the state into the graph, and optimises it. `state` has the tensor for each register that holds a parameter,
/// a buffer or a constant, and `None` for the others. Gives the tensors that the graph is right for only as they are.
Tensors optimise(Graph& graph, const Values& state, const Passes& passes);

}  // namespace torchlet::graph
