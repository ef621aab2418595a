// Passes on matrix products.
#include "graph/passes.h"
#include "ops/view.gen.h"

namespace torchlet::graph {

void pack_products(Rewriter& rewriter) {
  const Value none;
  const Value one = 1;
  for (Node& node : rewriter.graph().nodes) {
    if (!node.is_float || !node.is_one_of(" addmm mm matmul ")) continue;
    const bool has_bias = node.op == "addmm";
    const Source* input = node.find(has_bias ? "mat1" : "input");
    const Value* matrix = node.constant(node.op == "matmul" ? "other" : "mat2", none);
    const Value* bias = has_bias ? node.constant("input", none) : &none;
    const auto is_one = [&](const char* name) {
      const Value* factor = node.constant(name, one);
      return factor != nullptr && *factor == one;
    };
    if (input == nullptr || matrix == nullptr || !matrix->is_tensor() || matrix->to_tensor().dim() != 2 ||
        bias == nullptr || !is_one("alpha") || !is_one("beta")) {
      continue;
    }
    if (has_bias && (!bias->is_tensor() || bias->to_tensor().shape() != Dims{matrix->to_tensor().size(1)})) continue;

    Node linear{.target = "aten.linear", .op = "linear", .outputs = node.outputs, .is_float = true};
    linear.set("input", *input);
    linear.set("weight", constant(ops::t(matrix->to_tensor())));
    linear.set("bias", constant(*bias));
    node = std::move(linear);
  }
}

}  // namespace torchlet::graph
