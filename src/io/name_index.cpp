#include "io/name_index.h"

#include <algorithm>
#include <functional>

#include "tensor/text.h"

namespace torchlet::io {

size_t NameIndex::place_of(std::string_view name) const {
  const size_t mask = table_.size() - 1;
  size_t place = std::hash<std::string_view>()(name) & mask;
  while (table_[place].position != kAbsent && table_[place].name != name) place = (place + 1) & mask;
  return place;
}

void NameIndex::set(std::string_view name, size_t position) {
  constexpr size_t kSmallestTable = 4;
  if (2 * count_ >= table_.size()) {
    Vector<Entry> old = std::exchange(table_, Vector<Entry>(std::max(2 * table_.size(), kSmallestTable)));
    for (Entry& entry : old) {
      if (entry.position != kAbsent) table_[place_of(entry.name)] = std::move(entry);
    }
  }

  Entry& entry = table_[place_of(name)];
  if (entry.position == kAbsent) {
    entry.name = name;
    ++count_;
  }
  entry.position = position;
}

size_t NameIndex::find(std::string_view name) const {
  return table_.empty() ? kAbsent : table_[place_of(name)].position;
}

std::string name_of_address(const void* object) { return format("{}", reinterpret_cast<uintptr_t>(object)); }

}  // namespace torchlet::io
