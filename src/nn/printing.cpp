// Modules as text, the way Python prints them.
#include <algorithm>

#include "nn/module.h"
#include "ops/quantized_weight.h"

namespace torchlet::nn {
namespace {

std::string indented(std::string_view text) {
  std::string result = "\n  ";
  for (const char character : text) result += character == '\n' ? "\n  " : std::string(1, character);
  return result;
}

}  // namespace

Named<std::string> Module::describe_children() const {
  Named<std::string> lines;
  for (const Slot& slot : slots_) {
    if (slot.kind == Slot::Kind::kModule) lines.emplace_back(slot.name, slot.module ? slot.module->repr() : "None");
  }
  return lines;
}

std::string Module::repr() const {
  std::string extra = extra_repr();
  const auto is_quantized = [](const Slot& slot) {
    return slot.tensor.defined() && ops::QuantizedWeight::of(slot.tensor) != nullptr;
  };
  if (std::ranges::any_of(slots_, is_quantized)) append_item(extra, "dtype=torch.qint8");
  const Named<std::string> children = describe_children();
  if (children.empty() && extra.find('\n') == std::string::npos) return format("{}({})", name(), extra);

  std::string lines = extra.empty() ? "" : indented(extra);
  for (const auto& [label, text] : children) lines += indented(format("({}): {}", label, text));
  return format("{}({}\n)", name(), lines);
}

}  // namespace torchlet::nn
