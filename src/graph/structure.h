#pragma once

#include <vector>

#include "tensor/value.h"

namespace torchlet::graph {

/// How a flat list of inputs or outputs nests in tuples and dicts: PyTorch's pytree.
struct Structure {
  enum class Kind : uint8_t { kLeaf, kList, kDict };

  Kind kind = Kind::kLeaf;
  /// From the argument's name down, as in `batch['ids']`.
  std::string path;
  /// Within its parent: a dict's key, or a named tuple's field.
  std::string key;
  std::vector<Structure> children;

  /// Reads the JSON text of a `TreeSpec`.
  static Structure parse(std::string_view text);

  void name_from(std::string own_path);
  void list_paths(std::vector<std::string>& paths) const;

  /// Appends the leaves of `value`, or throws a `TypeError` that names the part that is wrong.
  void flatten(const Value& value, Values& leaves) const;
  /// Takes as many leaves as it has.
  Value nest(Value*& next_leaf) const;
};

}  // namespace torchlet::graph
