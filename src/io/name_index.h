#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace torchlet::io {

/// Finds positions in some list by name, in constant time.
class NameIndex {
 public:
  static constexpr size_t kAbsent = -1;

  /// Replaces any earlier position.
  void set(std::string_view name, size_t position);
  /// The position, or `kAbsent`.
  size_t find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != kAbsent; }

 private:
  std::unordered_map<std::string, size_t> positions_;
};

/// A name by which to index an object itself.
std::string name_of_address(const void* object);

}  // namespace torchlet::io
