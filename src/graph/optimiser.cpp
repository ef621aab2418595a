#include "graph/optimiser.h"

#include "graph/passes.h"

namespace torchlet::graph {
namespace {

// Gives the unwritten state to the nodes as constants.
Tensors put_in_state(Rewriter& rewriter, const Values& state, const Aliases& aliases) {
  Tensors fixed;
  for (Register value = 0; value < state.size(); ++value) {
    if (!state[value].is_tensor() || aliases.is_written(value)) continue;
    rewriter.substitute(value, constant(state[value]));
    fixed.push_back(state[value].to_tensor());
  }
  return fixed;
}

// What the graph writes to stays in registers until now, so that nothing is folded from it.
void put_in_written_state(Rewriter& rewriter, const Values& state) {
  for (Register value = 0; value < state.size(); ++value) {
    if (state[value].is_tensor()) rewriter.substitute(value, constant(state[value]));
  }
  for (Node& node : rewriter.graph().nodes) rewriter.apply_replacements(node);
  rewriter.finish_pass(false);
}

}  // namespace

Tensors optimise(Graph& graph, const Values& state, const Passes& passes) {
  Rewriter rewriter(graph);
  if (passes.drop_copies) drop_in_place_forms(rewriter);
  if (passes.drop_copies) drop_unread_results(rewriter);

  const Aliases aliases(graph, state);
  const StrideNeeds strides(graph, aliases);
  Tensors fixed = put_in_state(rewriter, state, aliases);
  simplify(rewriter, aliases, strides, passes);

  if (passes.fold_batch_norm) fold_batch_norms(rewriter);
  if (passes.fuse_activations) fuse_activations(rewriter, strides);
  if (passes.pack_products) pack_products(rewriter);
  if (passes.fuse_products) fuse_products(rewriter);
  if (passes.drop_copies) drop_repeats(rewriter, Aliases(graph, state));

  put_in_written_state(rewriter, state);
  for (Node& node : graph.nodes) {
    Passes allowed = passes;
    if (strides.matter_for(node)) allowed.drop_copies = allowed.fuse_activations = false;
    for (Graph& branch : node.branches) optimise(branch, Values(static_cast<size_t>(branch.register_count)), allowed);
  }
  return fixed;
}

}  // namespace torchlet::graph
