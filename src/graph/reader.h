#pragma once

#include "graph/graph.h"

namespace torchlet::graph {

/// Reads a graph's JSON. Wrappers that change nothing here, such as `no_grad`, are replaced by their contents.
Graph read_graph(const Value& json);

}  // namespace torchlet::graph
