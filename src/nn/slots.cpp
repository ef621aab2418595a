#include "nn/slots.h"

namespace torchlet::nn {

const Slot* Slots::find(std::string_view name) const {
  if (!positions_.empty()) {
    const auto found = positions_.find(std::string(name));
    return found == positions_.end() ? nullptr : &slots_[found->second];
  }
  for (const Slot& slot : slots_) {
    if (slot.name == name) return &slot;
  }
  return nullptr;
}

void Slots::clear() {
  ++generation_;
  *this = {};
}

void Slots::set(Slot slot) {
  ++generation_;
  if (slot.kind == Slot::Kind::kModule) ++module_count_;
  if (const Slot* existing = find(slot.name)) {
    if (existing->kind == Slot::Kind::kModule) --module_count_;
    slots_[static_cast<size_t>(existing - slots_.data())] = std::move(slot);
    return;
  }
  slots_.push_back(std::move(slot));
  index_from(positions_.size());
}

void Slots::erase(std::string_view name) {
  const Slot* slot = find(name);
  if (slot == nullptr) return;
  if (slot->kind == Slot::Kind::kModule) --module_count_;
  ++generation_;
  slots_.erase(slots_.begin() + (slot - slots_.data()));
  positions_.clear();
  index_from(0);
}

void Slots::index_from(size_t position) {
  constexpr size_t kMostSearched = 16;
  if (slots_.size() <= kMostSearched) return;
  for (; position < slots_.size(); ++position) positions_.emplace(slots_[position].name, position);
}

}  // namespace torchlet::nn
