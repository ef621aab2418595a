#include "graph/reader.h"

#include <array>

#include "graph/fields.h"
#include "io/file.h"
#include "io/name_index.h"

namespace torchlet::graph {
namespace {

// Python's `a & b` and `a &= b` have ATen ops of their own, which are other names for these.
std::string plain_name(std::string_view op) {
  constexpr std::array<std::pair<const char*, const char*>, 5> kOperators = {
      {{"and", "and"}, {"or", "or"}, {"xor", "xor"}, {"lshift", "left_shift"}, {"rshift", "right_shift"}}};
  if (!op.starts_with("__")) return std::string(op);
  for (const auto& [python, aten] : kOperators) {
    if (op == format("__{}__", python)) return format("bitwise_{}", aten);
    if (op == format("__i{}__", python)) return format("bitwise_{}_", aten);
  }
  return std::string(op);
}

// Reads one graph's names. An inlined graph has names of its own, and adds its nodes to the same result.
class Reader {
 public:
  Reader(const Value& json, Graph& graph)
      : json_(json), graph_(graph), tensors_(field(json, "tensor_values").entries()) {
    for (size_t at = 0; at < tensors_.size(); ++at) tensor_positions_.set(tensors_[at].first, at);
  }

  void declare_inputs() {
    for (const Value& input : field(json_, "inputs").items()) {
      const size_t before = graph_.inputs.size();
      declare(input, graph_.inputs);
      io::check_intact(graph_.inputs.size() == before + 1, "a graph's input is a list");
    }
  }

  std::vector<Source> read_body() {
    for (const Value& node : field(json_, "nodes").items()) read_node(node);
    std::vector<Source> outputs;
    for (const Value& output : field(json_, "outputs").items()) outputs.push_back(read_argument(output));
    return outputs;
  }

 private:
  // The name in a tensor or a symbolic number; null for any other argument.
  static const Value* name_in(const Value& argument) {
    if (!argument.is_dict()) return nullptr;
    if (argument.find("graph") != nullptr) return nullptr;
    if (const Value* name = argument.find("name")) return name;
    if (const Value* name = argument.find("as_name")) return name;
    return argument.entries().size() == 1 ? name_in(variant_of(argument).second) : nullptr;
  }

  void define(const Value& argument, Source source) {
    const Value* name = name_in(argument);
    if (name == nullptr) return;
    positions_.set(name->to_string(), sources_.size());
    sources_.push_back(std::move(source));
  }

  // Gives a register to each name in a result.
  void declare(const Value& result, std::vector<Register>& registers, std::string_view list_kind = {}) {
    const std::string_view kind = list_kind.empty() ? variant_of(result).first : list_kind;
    if (list_kind.empty() && variant_of(result).second.is_list()) {
      for (const Value& item : variant_of(result).second.items()) declare(item, registers, kind);
      return;
    }
    registers.push_back(name_in(result) != nullptr ? graph_.register_count++ : kNoRegister);
    Value example = example_tensor_;
    if (kind.starts_with("as_sym_")) example = kind.starts_with("as_sym_int") ? Value(1) : Value(0.5);
    if (kind.starts_with("as_sym_bool")) example = true;
    define(result, {.value = example, .from = registers.back()});
  }

  Source read_argument(const Value& argument, bool is_float = false) {
    if (!argument.is_dict() && !argument.is_list()) return constant(is_float ? Value(read_float(argument)) : argument);
    if (argument.is_list()) {
      Source list = constant(Value(Values()));
      for (const Value& item : argument.items()) list.items.push_back(read_argument(item, is_float));
      list.collapse();
      return list;
    }
    if (const Value* name = name_in(argument)) {
      const size_t position = positions_.find(name->to_string());
      io::check_intact(position != io::NameIndex::kAbsent, "a node uses a value that none has made");
      return sources_[position];
    }

    const auto& [kind, content] = variant_of(argument);
    if (kind == "as_none") return {};
    if (kind == "as_device") return constant("cpu");
    if (kind == "as_scalar_type") return constant(read_encoding(content).dtype);
    if (kind == "as_layout") return constant(content == 7 ? "strided" : "sparse");
    if (kind == "as_memory_format") {
      static constexpr std::array kFormats = {"contiguous_format", "channels_last", "channels_last_3d",
                                              "preserve_format"};
      return constant(kFormats[static_cast<size_t>(content.to_int() - 1) % kFormats.size()]);
    }
    if (kind == "as_complex") {
      const Complex number(static_cast<float>(read_float(field(content, "real"))),
                           static_cast<float>(read_float(field(content, "imag"))));
      return constant(Tensor::of<Complex>({number}, {}));
    }
    if (kind == "as_graph" || kind == "as_string_to_argument") return constant(Value::foreign(kind));
    return read_argument(content, kind.starts_with("as_float"));
  }

  static const Value* graph_in(const Value& input) {
    const Value* wrapper = field(input, "arg").find("as_graph");
    return wrapper != nullptr ? &field(*wrapper, "graph") : nullptr;
  }

  // The arguments after the graph are its inputs.
  void inline_graph(std::span<const Value> inputs, std::span<const Value> results) {
    while (!inputs.empty() && graph_in(inputs[0]) == nullptr) inputs = inputs.subspan(1);
    io::check_intact(!inputs.empty(), "a wrapper has no graph");
    Reader inner(*graph_in(inputs[0]), graph_);
    const std::span<const Value> names = field(inner.json_, "inputs").items();
    io::check_intact(names.size() == inputs.size() - 1, "a wrapper's inputs do not match its graph's");
    for (size_t at = 0; at < names.size(); ++at) inner.define(names[at], read_argument(field(inputs[at + 1], "arg")));

    const std::vector<Source> outputs = inner.read_body();
    if (results.size() == 1 && variant_of(results[0]).second.is_list()) results = variant_of(results[0]).second.items();
    for (size_t at = 0; at < std::min(results.size(), outputs.size()); ++at) define(results[at], outputs[at]);
  }

  void read_node(const Value& json) {
    Node node;
    const std::string_view target = field(json, "target").to_string();
    node.target = target.substr(target.starts_with("torch.ops.") ? std::string_view("torch.ops.").size() : 0);
    const std::string_view name = std::string_view(node.target).substr(node.target.find('.') + 1);
    node.op = plain_name(name.substr(0, name.find('.')));
    const std::span<const Value> inputs = field(json, "inputs").items();
    const std::span<const Value> results = field(json, "outputs").items();

    if (node.is_one_of(" wrap_with_set_grad_enabled wrap_with_autocast ")) return inline_graph(inputs, results);
    // These guard what the interface checks already, or concern only gradients.
    if (node.is_one_of(" _assert_tensor_metadata sym_constrain_range_for_size sym_constrain_range ")) return;
    if (node.is_one_of(" detach_ requires_grad_ ") && !inputs.empty() && !results.empty()) {
      return define(results[0], read_argument(field(inputs[0], "arg")));
    }

    for (const Value& input : inputs) {
      const std::string_view own = field(input, "name").to_string();
      if (const Value* branch = graph_in(input)) {
        node.branches.push_back(read_graph(*branch));
      } else {
        node.arguments.emplace_back(own == "self" ? "input" : own, read_argument(field(input, "arg")));
      }
    }
    if (node.target.starts_with("aten.")) wrap_first_operand(node);
    for (const Value& result : results) declare(result, node.outputs);
    if (const Value* first = results.empty() ? nullptr : name_in(results[0])) record_metadata(first->to_string(), node);
    graph_.nodes.push_back(std::move(node));
  }

  // Decompositions write `1 - x` as `sub(1, x)`, but our ops take a tensor first.
  void wrap_first_operand(Node& node) {
    Source* first = node.find("input");
    if (first == nullptr || !first->value.is_scalar() || node.find("other") == nullptr) return;
    Node& wrapper = graph_.nodes.emplace_back(
        Node{.target = "aten._number_beside", .op = "_number_beside", .outputs = {graph_.register_count++}});
    wrapper.set("input", *first);
    wrapper.set("other", *node.find("other"));
    *first = {.value = example_tensor_, .from = wrapper.outputs[0]};
  }

  void record_metadata(std::string_view name, Node& node) const {
    const size_t position = tensor_positions_.find(name);
    if (position == io::NameIndex::kAbsent) return;
    const Value& meta = tensors_[position].second;
    const io::Encoding encoding = read_encoding(field(meta, "dtype"));
    node.is_float = encoding.dtype == DType::kFloat32;
    node.is_narrow = encoding.size == (node.is_float ? 1 : 2);
    node.rank = static_cast<int>(field(meta, "sizes").items().size());
  }

  const Value& json_;
  Graph& graph_;
  const Entries& tensors_;
  io::NameIndex tensor_positions_;
  std::vector<Source> sources_;
  io::NameIndex positions_;
  Tensor example_tensor_ = Tensor::empty({0});
};

}  // namespace

Graph read_graph(const Value& json) {
  Graph graph;
  Reader reader(json, graph);
  reader.declare_inputs();
  graph.outputs = {.value = Value(Values()), .items = reader.read_body()};
  return graph;
}

}  // namespace torchlet::graph
