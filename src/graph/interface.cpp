// Checks a call against an `Interface`, and describes it. `interface_reader.cpp` makes one.
#include "graph/interface.h"

#include <algorithm>
#include <cmath>

namespace torchlet::graph {
namespace {

// PyTorch assumes that a dynamic size is at least 2 while it exports, but lets 0 and 1 through when it runs.
constexpr int64_t kAssumedLeast = 2;

double size_of(const Value& given, int dim) {
  return given.is_tensor() ? static_cast<double>(given.to_tensor().shape()[dim]) : given.to_double();
}

}  // namespace

Values Interface::flatten(ValueList arguments) const {
  // A last object is an argument itself where a dict was exported, unless its keys show otherwise.
  const Value* named = nullptr;
  if (!arguments.empty() && arguments.back().is_dict()) {
    const size_t last = arguments.size() - 1;
    const bool is_argument =
        last < parameters_.size() && parameters_[last].kind == Structure::Kind::kDict &&
        (arguments.back().find(parameters_[last].key) == nullptr ||
         std::ranges::count(parameters_[last].children, parameters_[last].key, &Structure::key) > 0);
    if (!is_argument) named = &arguments.back();
  }
  const size_t positions = arguments.size() - (named != nullptr ? 1 : 0);

  Values leaves;
  leaves.reserve(inputs_.size());
  bool fits = positions + (named != nullptr ? named->entries().size() : 0) == parameters_.size();
  for (size_t at = 0; fits && at < parameters_.size(); ++at) {
    const Value* given = at < positions ? &arguments[at] : named->find(parameters_[at].key);
    fits = given != nullptr;
    if (fits) parameters_[at].flatten(*given, leaves);
  }
  if (!fits) {
    std::string expected;
    std::string names;
    for (const Structure& parameter : parameters_) append_item(expected, parameter.key);
    for (const auto& [name, value] : named != nullptr ? named->entries() : Entries()) append_item(names, name);
    fail<ErrorKind::kType>("forward was exported with the arguments ({}), got {} by position and ({}) by name",
                           expected, positions, names);
  }

  for (size_t at = 0; at < leaves.size(); ++at) {
    if (!inputs_[at].dtype && leaves[at].is_int()) leaves[at] = leaves[at].to_int();
  }
  check(leaves);
  return leaves;
}

// A size is linear in its one unknown symbol, as in `2 * s0 + 1`.
bool Interface::solve(const Formula& formula, double size, std::span<double> values) const {
  const int unknown = formula.find_unknown(values);
  if (unknown < 0) return formula.evaluate(values) == size;

  double& value = values[unknown];
  value = 0;
  const double base = formula.evaluate(values);
  value = 1;
  value = std::floor((size - base) / (formula.evaluate(values) - base));
  const auto& [least, most, leaf, dim] = variables_[unknown];
  const bool fits = formula.evaluate(values) == size && (most.is_none() || value <= most.to_double()) &&
                    (least.is_none() || least.to_double() <= kAssumedLeast || value >= least.to_double());
  if (!fits) value = NAN;
  return fits;
}

void Interface::check(const Values& leaves) const {
  Vector<double> values(variables_.size(), NAN);
  // Plain symbols first, so that formulas mostly have their values already.
  for (const bool takes_formulas : {false, true}) {
    for (size_t at = 0; at < leaves.size(); ++at) {
      const Leaf& leaf = inputs_[at];
      const Value& given = leaves[at];
      bool fits = leaf.sizes.empty() ? given == leaf.fixed : given.is_scalar();
      if (leaf.dtype) {
        fits = given.is_tensor() && given.to_tensor().dtype() == leaf.dtype &&
               given.to_tensor().dim() == leaf.sizes.size();
      }
      for (int dim = 0; fits && dim < leaf.sizes.size(); ++dim) {
        const Formula& size = leaf.sizes[dim];
        if ((size.is_constant() || size.is_variable()) != takes_formulas)
          fits = solve(size, size_of(given, dim), values);
      }
      if (!fits) refuse(leaf, given, values);
    }
    if (variables_.empty()) return;
  }

  for (size_t at = 0; at < variables_.size(); ++at) {
    if (variables_[at].leaf >= 0) values[at] = size_of(leaves[variables_[at].leaf], variables_[at].dim);
  }
  for (const auto& [text, condition] : conditions_) {
    if (condition.evaluate(values) != 0) continue;
    std::string given;
    for (size_t at = 0; at < leaves.size(); ++at)
      append_item(given, format("{}: {}", inputs_[at].path, leaves[at].describe()));
    fail("the export holds only if {}, got {}", text, given);
  }
}

void Interface::refuse(const Leaf& leaf, const Value& given, std::span<const double> values) const {
  std::string sizes;
  std::string bounds;
  for (const Formula& size : leaf.sizes) append_item(sizes, size.print(names_));
  for (size_t at = 0; at < names_.size(); ++at) {
    const auto& [least, most, from, dim] = variables_[at];
    if (sizes.find(names_[at]) == std::string::npos) continue;
    const std::string range =
        format("from {} to {}", least.is_none() || least.to_int() <= kAssumedLeast ? 0 : least.to_int(),
               most.is_none() ? "any size" : most.repr());
    bounds += format(", with {} {}", names_[at],
                     std::isnan(values[at]) ? range : format("= {}", static_cast<int64_t>(values[at])));
  }

  std::string expected = leaf.sizes.empty() ? format("{}, as it was at export", leaf.fixed.describe()) : sizes;
  if (leaf.dtype) expected = format("a tensor ({}, shape [{}])", *leaf.dtype, sizes);
  detail::fail(given.is_tensor() == leaf.dtype.has_value() ? ErrorKind::kGeneral : ErrorKind::kType,
               "argument '{}' must be {}{}, got {}", leaf.path, expected, bounds, given.describe());
}

Value Interface::nest(Values outputs) const {
  Value* next = outputs.data();
  return result_.nest(next);
}

Value Interface::describe(const std::vector<Leaf>& leaves) const {
  Values descriptions;
  for (const Leaf& leaf : leaves) {
    Values sizes;
    for (const Formula& size : leaf.sizes)
      sizes.push_back(size.is_constant() ? Value(size.evaluate({})) : size.print(names_));
    Entries entries = {{"name", leaf.path}};
    if (leaf.dtype) {
      entries.emplace_back("dtype", *leaf.dtype);
      entries.emplace_back("shape", Value(std::move(sizes)));
    } else {
      entries.emplace_back("value", sizes.empty() ? leaf.fixed : sizes[0]);
      if (!sizes.empty()) entries.emplace_back("is_dynamic", true);
    }
    descriptions.emplace_back(std::move(entries));
  }
  return Value(std::move(descriptions));
}

Entries Interface::describe() const {
  Entries ranges;
  for (size_t at = 0; at < names_.size(); ++at) {
    if (variables_[at].leaf < 0)
      ranges.emplace_back(names_[at], Value::list({variables_[at].least, variables_[at].most}));
  }
  return {{"inputs", describe(inputs_)}, {"outputs", describe(outputs_)}, {"ranges", Value(std::move(ranges))}};
}

}  // namespace torchlet::graph
