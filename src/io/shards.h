// Hugging Face's sharded checkpoints: a JSON index that maps each key to one of the files beside it.
#pragma once

#include <span>

#include "io/file.h"
#include "tensor/value.h"

namespace torchlet::io {

class ShardIndex {
 public:
  /// Throws if the file is other JSON, or names a file outside its own folder.
  explicit ShardIndex(File& file);

  /// The shards' paths from the index's folder, as strings.
  const Values& names() const { return names_; }

  /// Joins the shards' dicts, given in the order of `names`. Throws if one lacks a key that the index promises.
  Value merge(std::span<const Value> shards) const;

 private:
  Value weight_map_;
  Values names_;
};

}  // namespace torchlet::io
