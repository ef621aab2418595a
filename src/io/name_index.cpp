#include "io/name_index.h"

#include "tensor/text.h"

namespace torchlet::io {

void NameIndex::set(std::string_view name, size_t position) {
  const std::string key(name);
  positions_[key] = position;
}

size_t NameIndex::find(std::string_view name) const {
  const auto found = positions_.find(std::string(name));
  return found != positions_.end() ? found->second : kAbsent;
}

std::string name_of_address(const void* object) { return format("{}", reinterpret_cast<uintptr_t>(object)); }

}  // namespace torchlet::io
