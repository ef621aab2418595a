// Reads an `Interface` from a program's JSON.
#include <algorithm>

#include "graph/fields.h"
#include "graph/interface.h"
#include "io/file.h"

namespace torchlet::graph {

Interface::Interface(const Value& program, const Values& inputs, const Values& outputs,
                     std::vector<std::string>& unsupported) {
  const std::span<const Value> calls = field(field(program, "graph_module"), "module_call_graph").items();
  io::check_intact(!calls.empty(), "the program has no signature");
  read_parameters(field(calls[0], "signature"));
  inputs_ = read_leaves(program, inputs, parameters_);
  outputs_ = read_leaves(program, outputs, {&result_, 1});

  const Value* guards = program.find("guards_code");
  for (const Value& guard : guards != nullptr ? guards->items() : std::span<const Value>()) {
    const std::string text(guard.to_string());
    std::optional<Formula> condition = Formula::parse(text, [this](std::string_view name) { return size_named(name); });
    if (condition) {
      conditions_.emplace_back(text, std::move(*condition));
    } else {
      unsupported.push_back(format("the condition `{}`", text));
    }
  }
}

void Interface::read_parameters(const Value& signature) {
  Structure call = Structure::parse(field(signature, "in_spec").to_string());
  io::check_intact(call.children.size() == 2, "the program's inputs are not arguments and keyword arguments");
  parameters_ = std::move(call.children[0].children);
  const Value* names = signature.find("forward_arg_names");
  for (size_t at = 0; at < parameters_.size(); ++at) {
    const bool is_named = names != nullptr && names->is_list() && at < names->items().size();
    parameters_[at].key = is_named ? names->items()[at].to_string() : format("args_{}", at);
  }
  for (Structure& keyword : call.children[1].children) parameters_.push_back(std::move(keyword));
  for (Structure& parameter : parameters_) parameter.name_from(parameter.key);

  result_ = Structure::parse(field(signature, "out_spec").to_string());
  result_.name_from("output");
}

std::vector<Interface::Leaf> Interface::read_leaves(const Value& program, const Values& arguments,
                                                    std::span<const Structure> structures) {
  std::vector<std::string> paths;
  for (const Structure& structure : structures) structure.list_paths(paths);
  io::check_intact(paths.size() == arguments.size(), "the program's signature does not match its graph");

  const Value& graph = field(field(program, "graph_module"), "graph");
  const auto read_size = [&](const Value& size) {
    const auto& [kind, content] = variant_of(size);
    if (kind != "as_expr") return Formula(content.to_double());
    const auto symbol = [&](std::string_view name) { return symbol_named(name, field(program, "range_constraints")); };
    // Only an output's size can be beyond reading, and those are only shown.
    const std::optional<Formula> formula = Formula::parse(field(content, "expr_str").to_string(), symbol);
    return formula ? *formula : *Formula::parse("unknown", symbol);
  };

  std::vector<Leaf> leaves;
  for (const Value& argument : arguments) {
    Leaf& leaf = leaves.emplace_back(Leaf{.path = paths[leaves.size()]});
    const auto& [kind, content] = variant_of(argument);
    if (kind == "as_tensor") {
      const Value& meta = field(field(graph, "tensor_values"), field(content, "name").to_string());
      leaf.dtype = read_encoding(field(meta, "dtype")).dtype;
      for (const Value& size : field(meta, "sizes").items()) leaf.sizes.push_back(read_size(size));
    } else if (kind.starts_with("as_sym_") && content.find("as_name") != nullptr) {
      const Value& table = field(graph, format("{}_values", kind.substr(3)));
      leaf.sizes.push_back(read_size(field(table, field(content, "as_name").to_string())));
    } else if (kind != "as_none") {
      leaf.fixed = kind == "as_float" ? Value(read_float(content)) : content;
    }
  }
  return leaves;
}

int Interface::symbol_named(std::string_view name, const Value& ranges) {
  const auto known = std::ranges::find(names_, name);
  if (known != names_.end()) return static_cast<int>(known - names_.begin());
  const Value* range = ranges.find(name);
  names_.emplace_back(name);
  variables_.push_back(range != nullptr ? Variable{field(*range, "min_val"), field(*range, "max_val")} : Variable{});
  return static_cast<int>(names_.size()) - 1;
}

// Reads `L['x'][0].size()[1]`, or `L['n']` for a number.
int Interface::size_named(std::string_view text) {
  for (size_t at = 0; at < inputs_.size(); ++at) {
    const Leaf& leaf = inputs_[at];
    const std::string name = leaf.path.substr(0, leaf.path.find('['));
    const std::string below = leaf.path.substr(name.size());
    const size_t underscore = std::min(name.rfind('_'), name.size() - 1);
    // The other spellings are for a `forward` with `**kwargs` or `*args`.
    for (const std::string& start :
         {format("L['{}']{}", name, below), format("L['kwargs']['{}']{}", name, below),
          format("L['flat_args'][{}]", at),
          format("L['{}'][{}]{}", name.substr(0, underscore), name.substr(underscore + 1), below)}) {
      const int count =
          leaf.dtype ? static_cast<int>(leaf.sizes.size()) : (leaf.fixed.is_scalar() || !leaf.sizes.empty());
      for (int dim = 0; dim < count; ++dim) {
        if (text != (leaf.dtype ? format("{}.size()[{}]", start, dim) : start)) continue;
        names_.emplace_back(text);
        variables_.push_back({.leaf = static_cast<int>(at), .dim = dim});
        return static_cast<int>(names_.size()) - 1;
      }
    }
  }
  return -1;
}

}  // namespace torchlet::graph
