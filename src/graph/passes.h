// The optimiser's passes, by the file that holds them. `optimise` gives their order.
#pragma once

#include "graph/aliases.h"
#include "graph/optimiser.h"
#include "graph/rewriter.h"
#include "graph/stride_needs.h"

namespace torchlet::graph {

// simplifying_passes.cpp

/// An in-place op on a new tensor that nothing else sees becomes the plain op, which the other passes understand.
void drop_in_place_forms(Rewriter& rewriter);
/// Decomposed programs use ops that also give statistics or indices, which cost time and are seldom read.
void drop_unread_results(Rewriter& rewriter);
/// Folds constants and drops copies.
void simplify(Rewriter& rewriter, const Aliases& aliases, const StrideNeeds& strides, const Passes& passes);
/// Makes one call of those that repeat each other. It goes last, since a value with two readers cannot be fused.
void drop_repeats(Rewriter& rewriter, const Aliases& aliases);

// convolution_passes.cpp

void fold_batch_norms(Rewriter& rewriter);
void fuse_activations(Rewriter& rewriter, const StrideNeeds& strides);

// product_passes.cpp

void pack_products(Rewriter& rewriter);
void fuse_products(Rewriter& rewriter);

}  // namespace torchlet::graph
