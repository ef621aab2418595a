#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tensor/pool.h"

namespace torchlet::io {

/// Finds positions in some list by name, in constant time. The library's hash table would add 2 KB to the download, and
/// its tree doubles the time to load many small tensors.
class NameIndex {
 public:
  static constexpr size_t kAbsent = -1;

  /// Replaces any earlier position. The new one is not `kAbsent`.
  void set(std::string_view name, size_t position);
  /// The position, or `kAbsent`.
  size_t find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != kAbsent; }

 private:
  struct Entry {
    std::string name;
    size_t position = kAbsent;
  };

  /// Where the name is in the table, or the vacancy where it would go.
  size_t place_of(std::string_view name) const;

  /// Its size is a power of two, and at most half of it is taken.
  Vector<Entry> table_;
  size_t count_ = 0;
};

/// A name by which to index an object itself.
std::string name_of_address(const void* object);

}  // namespace torchlet::io
