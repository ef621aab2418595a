#include "graph/program.h"

#include <algorithm>

#include "graph/dispatch.h"
#include "graph/fields.h"
#include "graph/reader.h"

namespace torchlet::graph {
namespace {

using Kind = nn::Slot::Kind;

// The flag is fixed in the graph, so `eval()` could not turn it off later.
bool is_in_training(Node& node) {
  const auto is_set = [&](const char* name) {
    const Source* source = node.find(name);
    return source != nullptr && !source->value.is_none() && source->value != 0;
  };
  if (node.op.find("dropout") != std::string::npos) return is_set("train") && is_set("p");
  return (is_set("train") && is_set("dropout")) || is_set("dropout_p") ||
         (is_set("running_mean") && (is_set("training") || is_set("use_input_stats"))) ||
         (node.op.starts_with("rrelu") && is_set("training"));
}

// We hold its result in a wider dtype, which would not wrap or round as PyTorch's does.
bool needs_its_own_dtype(const Node& node) {
  return node.is_narrow &&
         node.is_one_of(" to _to_copy type_as copy copy_ add add_ sub sub_ mul mul_ neg abs pow bitwise_left_shift ");
}

void add_once(std::vector<std::string>& list, std::string item) {
  if (std::ranges::count(list, item) == 0) list.push_back(std::move(item));
}

std::string joined(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) append_item(text, item);
  return text;
}

}  // namespace

Program::Program(const Archive& archive) {
  const Value& module = field(archive.program(), "graph_module");
  const Value& json = field(module, "graph");
  graph = read_graph(json);
  examine(graph);

  Entries holders;
  const Values inputs = sort_inputs(field(module, "signature"), json, holders);
  const Values outputs = sort_outputs(field(module, "signature"), json, Value(std::move(holders)));
  interface.emplace(archive.program(), inputs, outputs, unsupported);
}

// Gives the user's inputs, and adds the register of everything that an output might update to `holders`.
Values Program::sort_inputs(const Value& signature, const Value& json, Entries& holders) {
  const std::span<const Value> specs = field(signature, "input_specs").items();
  const std::vector<Register> all = std::exchange(graph.inputs, {});
  io::check_intact(specs.size() == all.size(), "the program's inputs do not match its graph's");

  Values inputs;
  for (size_t at = 0; at < specs.size(); ++at) {
    const auto& [kind, spec] = variant_of(specs[at]);
    const Value& argument = field(json, "inputs").items()[at];
    if (kind == "user_input" || kind == "constant_input") {
      graph.inputs.push_back(all[at]);
      inputs.push_back(argument);
      if (const Value* tensor = argument.find("as_tensor")) {
        holders.emplace_back(format("user_input {}", field(*tensor, "name").to_string()), all[at]);
      }
    } else if (all[at] != kNoRegister && (kind == "parameter" || kind == "buffer" || kind == "tensor_constant")) {
      const bool is_saved = kind == "buffer" && field(spec, "persistent").to_bool();
      const std::string path(field(spec, kind + "_name").to_string());
      state.push_back({path,
                       kind == "parameter" ? Kind::kParameter
                       : is_saved          ? Kind::kBuffer
                                           : Kind::kTransientBuffer,
                       all[at]});
      holders.emplace_back(format("{} {}", kind == "parameter" ? kind : "buffer", path), all[at]);
    } else {
      add_once(unsupported, format("an input of the kind {}", kind));
    }
  }
  return inputs;
}

Values Program::sort_outputs(const Value& signature, const Value& json, const Value& holders) {
  constexpr std::string_view kUpdate = "_mutation";
  const std::span<const Value> specs = field(signature, "output_specs").items();
  std::vector<Source> all = std::exchange(graph.outputs.items, {});
  io::check_intact(specs.size() == all.size(), "the program's outputs do not match its graph's");

  Values outputs;
  std::vector<Node> updates;
  for (size_t at = 0; at < specs.size(); ++at) {
    const auto& [kind, spec] = variant_of(specs[at]);
    if (kind == "user_output") {
      graph.outputs.items.push_back(std::move(all[at]));
      outputs.push_back(field(json, "outputs").items()[at]);
    } else if (kind.ends_with(kUpdate)) {
      const std::string owner = kind.substr(0, kind.size() - kUpdate.size());
      const Value& holder = field(holders, format("{} {}", owner, field(spec, owner + "_name").to_string()));
      // The new value may be another holder, as in a delay line, so all are read before any is written.
      Node& snapshot = graph.nodes.emplace_back(
          Node{.target = "aten.clone.default", .op = "clone", .outputs = {graph.register_count++}});
      snapshot.set("input", all[at]);
      Node& update = updates.emplace_back(Node{.target = "aten.copy_.default", .op = "copy_"});
      update.set("input", {.value = all[at].value, .from = static_cast<Register>(holder.to_int())});
      update.set("src", {.value = all[at].value, .from = snapshot.outputs[0]});
    } else {
      add_once(unsupported, format("an output of the kind {}", kind));
    }
  }
  for (Node& update : updates) graph.nodes.push_back(std::move(update));
  return outputs;
}

void Program::examine(Graph& part) {
  for (Node& node : part.nodes) {
    const auto counted = std::ranges::find(op_counts, node.target, &Entries::value_type::first);
    if (counted != op_counts.end()) {
      counted->second = counted->second.to_int() + 1;
    } else if (node.op != "_number_beside") {  // The reader adds this one, so it is not the file's.
      op_counts.emplace_back(node.target, 1);
    }

    if (is_in_training(node)) {
      add_once(in_training, node.op);
    } else if (needs_its_own_dtype(node)) {
      add_once(unsupported, format("{} giving a 16-bit integer or an 8-bit float", node.target));
    } else if (!Call::resolve(node)) {
      add_once(unsupported, node.target);
    }
    for (Graph& branch : node.branches) examine(branch);
  }
}

void Program::check_runnable() const {
  TORCHLET_CHECK(in_training.empty(),
                 "the model was exported in training mode ({}); call model.eval() and export it again",
                 joined(in_training));
  TORCHLET_CHECK(unsupported.empty(), "the program uses what Torchlet does not support: {}", joined(unsupported));
}

}  // namespace torchlet::graph
