// A program as a list of ATen calls on numbered registers, each written once.
#pragma once

#include <string>
#include <vector>

#include "tensor/value.h"

namespace torchlet::graph {

using Register = int32_t;
inline constexpr Register kNoRegister = -1;

/// An argument: a register, a constant, or a list with registers in it.
struct Source {
  /// The constant. For a register, an example of its kind, with which to choose an overload.
  Value value;
  Register from = kNoRegister;
  std::vector<Source> items;

  bool is_constant() const { return from == kNoRegister && items.empty(); }
  /// `value`, or the list of the items' own.
  Value example() const;
  /// Turns a list of constants into one.
  void collapse();

  template <class Visit>
  void for_each_register(const Visit& visit) {
    if (from != kNoRegister) visit(*this);
    for (Source& item : items) item.for_each_register(visit);
  }
};

inline Source constant(Value value) { return {.value = std::move(value)}; }

/// `word` is one of `words`, which are separated and surrounded by spaces.
bool is_among(std::string_view word, std::string_view words);

struct Graph;

struct Node {
  /// As the file has it, such as `aten.add.Tensor`; and the op's bare name, `add`.
  std::string target;
  std::string op;
  /// By ATen's names, with `self` as `input`.
  std::vector<std::pair<std::string, Source>> arguments;
  /// The result's leaves, in order. One that has no name in the file is `kNoRegister`.
  std::vector<Register> outputs;
  /// What the file records of the first result.
  bool is_float = false;
  /// A 16-bit integer or an 8-bit float.
  bool is_narrow = false;
  int rank = -1;
  /// For `cond`: what to run if true, and if false.
  std::vector<Graph> branches;

  Source* find(std::string_view name);
  /// The argument, or `fallback` if it is absent. Null if it is not a constant.
  const Value* constant(std::string_view name, const Value& fallback);
  void set(std::string_view name, Source source);

  /// It writes to its first argument.
  bool mutates() const;
  bool is_one_of(std::string_view names) const { return is_among(op, names); }

  template <class Visit>
  void for_each_register(const Visit& visit) {
    for (auto& [name, source] : arguments) source.for_each_register(visit);
  }
};

struct Graph {
  /// `kNoRegister` for an input that was fixed at export.
  std::vector<Register> inputs;
  std::vector<Node> nodes;
  /// A list.
  Source outputs;
  Register register_count = 0;
};

}  // namespace torchlet::graph
