#include "nn/containers.h"

#include <algorithm>
#include <array>

namespace torchlet::nn {

namespace {

// A line for each parameter, with its type as `name_type` gives it.
std::string describe_parameters(const Slots& slots, std::string_view (*name_type)(DType)) {
  std::string lines;
  for (const Slot& slot : slots) {
    if (slot.kind != Slot::Kind::kParameter) continue;
    std::string text = "Object of type: NoneType";
    if (slot.tensor.defined()) {
      std::string sizes;
      for (const int64_t size : slot.tensor.shape()) append_item(sizes, format("{}", size), "x");
      text = format("Parameter containing: [torch.{} of size {}]", name_type(slot.tensor.dtype()), sizes);
    }
    append_item(lines, format("  ({}): {}", slot.name, text), "\n");
  }
  return lines;
}

std::string_view tensor_class_name(DType dtype) {
  static constexpr std::array<const char*, kDTypeCount> kNames = {
      "BoolTensor", "ByteTensor", "CharTensor", "IntTensor", "LongTensor", "FloatTensor", "ComplexFloatTensor"};
  return kNames[static_cast<size_t>(dtype)];
}

}  // namespace

const ModulePtr& ModuleSequence::at(int64_t index) const {
  int64_t remaining = index < 0 ? index + size() : index;
  if (size() == slots_.size() && remaining >= 0 && remaining < size())
    return slots_[static_cast<size_t>(remaining)].module;
  for (const Slot& slot : slots_) {
    if (slot.kind == Slot::Kind::kModule && remaining-- == 0) return slot.module;
  }
  fail<ErrorKind::kRange>("index {} is out of range for a {} of {} modules", index, name(), size());
}

ModulePtr ModuleSequence::pop(int64_t index) {
  ModulePtr module = at(index);
  std::vector<ModulePtr> rest = items();
  rest.erase((index < 0 ? rest.end() : rest.begin()) + static_cast<ptrdiff_t>(index));
  replace_items(rest);
  return module;
}

std::string ModuleSequence::free_name(size_t position) const {
  while (slots_.find(format("{}", position)) != nullptr) ++position;
  return format("{}", position);
}

size_t ModuleSequence::position_to_insert(int64_t index) const {
  const auto count = static_cast<int64_t>(size());
  if (index < -count || index > count)
    fail<ErrorKind::kRange>("index {} is out of range for a {} of {} modules", index, name(), count);
  for (int64_t position = 0; position < count; ++position) {
    TORCHLET_CHECK(slots_.find(format("{}", position)) != nullptr, "cannot insert into a {} whose modules have names",
                   name());
  }
  return static_cast<size_t>(index < 0 ? index + count : index);
}

void ModuleSequence::move_last_to(size_t position) {
  std::vector<ModulePtr> all = items();
  for (size_t at = all.size() - 1; at > position; --at) all[at].swap(all[at - 1]);
  replace_items(all);
}

std::vector<ModulePtr> ModuleSequence::items() const {
  std::vector<ModulePtr> all;
  for (const Slot& slot : slots_) {
    if (slot.kind == Slot::Kind::kModule) all.push_back(slot.module);
  }
  return all;
}

void ModuleSequence::replace_items(const std::vector<ModulePtr>& items) {
  Slots slots;
  for (const Slot& slot : slots_) {
    if (slot.kind != Slot::Kind::kModule) slots.set(slot);
  }
  for (const ModulePtr& item : items) slots.set({format("{}", slots.module_count()), Slot::Kind::kModule, {}, item});
  slots_ = std::move(slots);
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

ModulePtr ModuleDict::pop(std::string_view key) {
  ModulePtr module = child(key);
  erase_slot(key);
  return module;
}

ParameterList::ParameterList(TensorList parameters) : Module("ParameterList") {
  for (const Tensor& parameter : parameters) append(parameter);
}

std::string ParameterList::extra_repr() const { return describe_parameters(slots_, dtype_name); }

Tensor ParameterDict::pop(std::string_view key) {
  Tensor parameter = tensor(key);
  erase_slot(key);
  return parameter;
}

std::string ParameterDict::extra_repr() const { return describe_parameters(slots_, tensor_class_name); }

}  // namespace torchlet::nn
