#pragma once

#include <span>
#include <string_view>

#include "io/name_index.h"
#include "io/region.h"

namespace torchlet::io {

/// The directory of a ZIP archive. Each entry is a region, named by its path, that lies inside the file.
class Zip {
 public:
  explicit Zip(const Ref<File>& file);

  std::span<const Region> entries() const { return entries_; }
  /// The entry at `path`, or null.
  const Region* find(std::string_view path) const;
  /// Throws if there is no such entry.
  const Region& at(std::string_view path) const;
  /// The entry with this file name that is nearest the top, or null. PyTorch's top folder may have any name.
  const Region* find_in_any_folder(std::string_view name) const;

 private:
  Vector<Region> entries_;
  NameIndex positions_;
};

}  // namespace torchlet::io
