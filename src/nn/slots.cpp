#include "nn/slots.h"

namespace torchlet::nn {

const Slot* Slots::find(std::string_view name) const {
  if (const auto found = positions_.find(name); found != positions_.end()) return &slots_[found->second];
  for (size_t position = positions_.size(); position < slots_.size(); ++position) {
    if (slots_[position].name == name) return &slots_[position];
  }
  return nullptr;
}

void Slots::clear() {
  ++generation_;
  *this = {};
}

void Slots::set(Slot slot) {
  ++generation_;
  const bool is_module = slot.kind == Slot::Kind::kModule;
  if (const Slot* existing = find(slot.name)) {
    if (existing->kind == Slot::Kind::kModule) --module_count_;
    slots_[static_cast<size_t>(existing - slots_.data())] = std::move(slot);
  } else {
    // First, so that running out of memory here adds no slot.
    extend_index();
    slots_.push_back(std::move(slot));
  }
  if (is_module) ++module_count_;
}

void Slots::erase(std::string_view name) {
  const Slot* slot = find(name);
  if (slot == nullptr) return;
  if (slot->kind == Slot::Kind::kModule) --module_count_;
  ++generation_;

  const auto erased = static_cast<size_t>(slot - slots_.data());
  positions_.erase(slot->name);
  if (erased < positions_.size()) {
    for (auto& [own, position] : positions_) position -= position > erased ? 1 : 0;
  }
  slots_.erase(slots_.begin() + static_cast<ptrdiff_t>(erased));
}

void Slots::extend_index() {
  constexpr size_t kMostSearched = 16;
  if (slots_.size() < kMostSearched) return;
  while (positions_.size() < slots_.size()) positions_.emplace(slots_[positions_.size()].name, positions_.size());
}

}  // namespace torchlet::nn
