#include "nn/containers.h"

#include <algorithm>

namespace torchlet::nn {

size_t ModuleSequence::size() const {
  return static_cast<size_t>(std::ranges::count(slots_, Slot::Kind::kModule, &Slot::kind));
}

const ModulePtr& ModuleSequence::at(int64_t index) const {
  int64_t remaining = index < 0 ? index + size() : index;
  for (const Slot& slot : slots_) {
    if (slot.kind == Slot::Kind::kModule && remaining-- == 0) return slot.module;
  }
  fail<ErrorKind::kRange>("index {} is out of range for a {} of {} modules", index, name(), size());
}

Value Sequential::invoke(size_t /*method*/, ValueList arguments) {
  check_usable();
  if (arguments.size() != 1) fail<ErrorKind::kType>("{}: forward takes one input, got {}", name(), arguments.size());
  Value value = arguments[0];
  // By position and with a reference of our own, since a hook may change the children while they run.
  for (size_t index = 0; index < slots_.size(); ++index) {  // NOLINT(modernize-loop-convert)
    if (const ModulePtr module = slots_[index].module) value = module->call({&value, 1});
  }
  return value;
}

// A run of equal items prints once, as `(0-2): 3 x Linear(...)`.
Named<std::string> ModuleList::describe_children() const {
  const Named<std::string> lines = Module::describe_children();
  Named<std::string> runs;
  for (size_t first = 0, end = 0; first < lines.size(); first = end) {
    const std::string& text = lines[first].second;
    while (end < lines.size() && lines[end].second == text) ++end;
    const bool is_single = end - first == 1;
    runs.emplace_back(is_single ? format("{}", first) : format("{}-{}", first, end - 1),
                      is_single ? text : format("{} x {}", end - first, text));
  }
  return runs;
}

}  // namespace torchlet::nn
