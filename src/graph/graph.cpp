#include "graph/graph.h"

#include <algorithm>

namespace torchlet::graph {

Value Source::example() const {
  if (items.empty()) return value;
  Values examples;
  for (const Source& item : items) examples.push_back(item.example());
  return Value(std::move(examples));
}

void Source::collapse() {
  for (Source& item : items) item.collapse();
  if (items.empty() || !std::ranges::all_of(items, &Source::is_constant)) return;
  value = example();
  items.clear();
}

Source* Node::find(std::string_view name) {
  for (auto& [own, source] : arguments) {
    if (own == name) return &source;
  }
  return nullptr;
}

const Value* Node::constant(std::string_view name, const Value& fallback) {
  const Source* source = find(name);
  if (source == nullptr) return &fallback;
  return source->is_constant() ? &source->value : nullptr;
}

void Node::set(std::string_view name, Source source) {
  if (find(name) == nullptr) arguments.emplace_back(name, Source{});
  *find(name) = std::move(source);
}

bool Node::mutates() const {
  return !target.starts_with("_operator") &&
         (op.starts_with("__") ? op.starts_with("__i") && op != "__invert__" : op.ends_with('_'));
}

bool is_among(std::string_view word, std::string_view words) {
  return words.find(format(" {} ", word)) != std::string_view::npos;
}

}  // namespace torchlet::graph
