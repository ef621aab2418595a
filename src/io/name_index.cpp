#include "io/name_index.h"

namespace torchlet::io {

void NameIndex::set(std::string_view name, size_t position) {
  const std::string key(name);
  positions_[key] = position;
}

size_t NameIndex::find(std::string_view name) const {
  const auto found = positions_.find(std::string(name));
  return found != positions_.end() ? found->second : kAbsent;
}

}  // namespace torchlet::io
