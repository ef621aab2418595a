#include "graph/dispatch.h"

#include <algorithm>

namespace torchlet::graph {
namespace {

// Where and how PyTorch would keep the result. An op that does not take one of these computes the same without it.
bool is_about_placement(std::string_view name) {
  return is_among(name, " device pin_memory non_blocking memory_format cudnn_enable cudnn_enabled ");
}

bool is_named(const Function& function, std::string_view op) {
  std::string_view prefix;
  if (function.place == Place::kFft) prefix = "fft_";
  if (function.place == Place::kLinalg) prefix = "linalg_";
  if (function.place == Place::kSpecial) prefix = "special_";
  return function.place != Place::kElsewhere && op.size() > prefix.size() && op[prefix.size()] == function.name[0] &&
         op.starts_with(prefix) && op.substr(prefix.size()) == function.name;
}

std::optional<Call> bind_to(const Overload& overload, const Node& node, const Value& named) {
  Call call{.overload = &overload, .slots = Values(overload.slot_count)};
  if (!try_bind(overload, {named}, call.slots.data())) return std::nullopt;
  for (const auto& [name, source] : node.arguments) {
    if (source.is_constant()) continue;
    const Signature signature = overload.signature();
    const auto argument = std::ranges::find_if(signature, [&](const Argument& own) { return name == own.name; });
    if (argument == signature.end() || argument->slot < 0) return std::nullopt;
    call.patches.push_back(
        {static_cast<size_t>(argument->slot), source, source.value.is_scalar() ? &*argument : nullptr});
    call.slots[argument->slot] = {};
  }
  return call;
}

std::optional<Call> resolve_op(const Node& node) {
  Vector<const Function*> functions;
  for (const Function& function : ops::function_table()) {
    if (!is_named(function, node.op)) continue;
    functions.insert(std::ranges::upper_bound(functions, function.place, {}, &Function::place), &function);
  }

  for (const bool keeps_placement : {true, false}) {
    Entries entries;
    for (const auto& [name, source] : node.arguments) {
      const bool is_default_layout = name == "layout" && (source.value.is_none() || source.value == "strided");
      if (keeps_placement || !(is_about_placement(name) || is_default_layout))
        entries.emplace_back(name, source.example());
    }
    const Value named(std::move(entries));
    for (const Function* function : functions) {
      for (const Overload& overload : std::span(function->overloads, function->overload_count)) {
        if (std::optional<Call> call = bind_to(overload, node, named)) return call;
      }
    }
  }
  return std::nullopt;
}

Call by_position(const Node& node) {
  Call call;
  for (const auto& [name, source] : node.arguments) {
    if (!source.is_constant()) call.patches.push_back({call.slots.size(), source, nullptr});
    call.slots.push_back(source.is_constant() ? source.value : Value());
  }
  return call;
}

}  // namespace

std::optional<Call> Call::resolve(const Node& node) {
  if (node.target == "higher_order.cond") {
    return node.branches.size() == 2 && node.arguments.size() == 2 ? std::optional(by_position(node)) : std::nullopt;
  }
  if (node.target.starts_with("aten.")) return resolve_op(node);

  // Python's own functions have two parts to their names, and other libraries' ops three.
  const ScalarOperator* scalar_operator =
      std::ranges::count(node.target, '.') == 1 ? ScalarOperator::find(node.op) : nullptr;
  if (scalar_operator == nullptr || scalar_operator->arity != node.arguments.size()) return std::nullopt;
  Call call = by_position(node);
  call.scalar_operator = scalar_operator;
  return call;
}

}  // namespace torchlet::graph
