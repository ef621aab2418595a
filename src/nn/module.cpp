#include "nn/module.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <typeinfo>

#include "nn/cloner.h"
#include "nn/saved_weights.h"
#include "ops/quantized_weight.h"

namespace torchlet::nn {
namespace {

using Seen = std::set<const void*>;

struct ModuleBox final : Shared {
  explicit ModuleBox(ModulePtr module) : module(std::move(module)) {}
  ModulePtr module;
};

// A mangled name is a series of length-prefixed words, of which the class's own is the last before any template's.
std::string class_name(const char* mangled) {
  std::string name;
  while (*mangled != '\0' && *mangled != 'I') {
    char* word = nullptr;
    const size_t length = std::strtoul(mangled, &word, 10);
    if (length > 0) name.assign(word, length);
    mangled = length > 0 ? word + length : mangled + 1;
  }
  return name;
}

void collect_modules(const Module& module, const std::string& path, Seen* seen, Named<Module*>& found) {
  if (seen != nullptr && !seen->insert(&module).second) return;
  found.emplace_back(path, const_cast<Module*>(&module));
  for (const Slot& slot : module.slots()) {
    if (slot.module) collect_modules(*slot.module, join_path(path, slot.name), seen, found);
  }
}

// Each module's parameters, then its buffers, as far as they are wanted.
Named<Tensor> collect_tensors(const Module& root, bool recurse, bool remove_duplicate, bool (*wanted)(const Slot&)) {
  Named<Tensor> found;
  Seen seen;
  for (const auto& [path, module] : root.named_modules({}, true, remove_duplicate)) {
    for (const bool buffers : {false, true}) {
      for (const Slot& slot : module->slots()) {
        if (!slot.tensor.defined() || slot.is_buffer() != buffers || !wanted(slot)) continue;
        if (remove_duplicate && !seen.insert(Value(slot.tensor).object()).second) continue;
        found.emplace_back(join_path(path, slot.name), slot.tensor);
      }
    }
    if (!recurse) break;
  }
  return found;
}

bool contains(const Module& tree, const Module& module) {
  if (&tree == &module) return true;
  for (const Slot& slot : tree.slots()) {
    if (slot.module && contains(*slot.module, module)) return true;
  }
  return false;
}

}  // namespace

Module::Module(std::string name) : name_(std::move(name)) {}

Module::Module(const Module& other)
    : enable_shared_from_this(other),
      slots_(other.slots_),
      name_(other.name_),
      training_(other.training_),
      disposed_(other.disposed_) {}

Module::~Module() = default;

const std::string& Module::name() const {
  if (name_.empty()) name_ = class_name(typeid(*this).name());
  return name_;
}

void Module::set_slot(Slot slot) {
  TORCHLET_CHECK(!slot.name.empty() && slot.name.find('.') == std::string::npos,
                 "a name must not be empty or hold a dot, got '{}'", slot.name);
  TORCHLET_CHECK(!slot.module || !contains(*slot.module, *this),
                 "a module cannot contain itself, as '{}' would make it", slot.name);
  slots_.set(std::move(slot));
}

Tensor Module::register_parameter(std::string name, Tensor tensor) {
  set_slot({std::move(name), Slot::Kind::kParameter, tensor, {}});
  return tensor;
}

Tensor Module::register_buffer(std::string name, Tensor tensor, bool persistent) {
  set_slot({std::move(name), persistent ? Slot::Kind::kBuffer : Slot::Kind::kTransientBuffer, tensor, {}});
  return tensor;
}

void Module::unregister_module(std::string_view name) {
  child(name);
  slots_.erase(name);
}

const Tensor& Module::tensor(std::string_view name) const {
  const Slot* slot = slots_.find(name);
  TORCHLET_CHECK(slot != nullptr && slot->kind != Slot::Kind::kModule, "{} has no parameter or buffer '{}'",
                 this->name(), name);
  return slot->tensor;
}

const ModulePtr& Module::child(std::string_view name) const {
  const Slot* slot = slots_.find(name);
  TORCHLET_CHECK(slot != nullptr && slot->kind == Slot::Kind::kModule, "{} has no child '{}'", this->name(), name);
  return slot->module;
}

Named<Tensor> Module::named_parameters(bool recurse, bool remove_duplicate) const {
  return collect_tensors(*this, recurse, remove_duplicate, [](const Slot& slot) { return !slot.is_buffer(); });
}

Named<Tensor> Module::named_buffers(bool recurse, bool remove_duplicate) const {
  return collect_tensors(*this, recurse, remove_duplicate, [](const Slot& slot) { return slot.is_buffer(); });
}

Named<Tensor> Module::state_dict() const {
  const auto is_saved = [](const Slot& slot) { return slot.kind != Slot::Kind::kTransientBuffer; };
  Named<Tensor> state;
  for (const auto& [name, tensor] : collect_tensors(*this, true, false, is_saved)) {
    const std::optional<int> channel_dim = ops::QuantizedWeight::channel_dim_of(tensor);
    const auto [values, scales] =
        channel_dim ? ops::QuantizedWeight::of(tensor)->to_parts(*channel_dim) : std::tuple(tensor.alias(), Tensor());
    state.emplace_back(name, values);
    if (channel_dim) state.emplace_back(name + kScaleEnding, scales);
  }
  return state;
}

Named<Module*> Module::named_children() const {
  Named<Module*> found;
  Seen seen;
  for (const Slot& slot : slots_) {
    if (slot.module && seen.insert(slot.module.get()).second) found.emplace_back(slot.name, slot.module.get());
  }
  return found;
}

Named<Module*> Module::named_modules(const std::string& prefix, bool include_self, bool remove_duplicate) const {
  Named<Module*> found;
  Seen seen;
  collect_modules(*this, prefix, remove_duplicate ? &seen : nullptr, found);
  for (const auto& [path, module] : found) module->check_usable();
  if (!include_self) found.erase(found.begin());
  return found;
}

void Module::apply(const std::function<void(Module&)>& function) {
  for (Module* module : children()) module->apply(function);
  function(*this);
}

ModulePtr Module::clone() const { return Cloner().clone(*this); }

ModulePtr Module::clone_class() const {
  TORCHLET_CHECK(typeid(*this) == typeid(Module), "{} cannot be cloned: derive it from nn::Cloneable", name());
  return std::make_shared<Module>();
}

void Module::train(bool on) {
  for (Module* module : modules()) module->training_ = on;
}

void Module::to(std::string_view device_or_dtype) const {
  TORCHLET_CHECK(device_or_dtype == "cpu" || device_or_dtype == "float32",
                 "Torchlet runs on the CPU in float32, so {} can go only to 'cpu' or 'float32', got '{}'", name(),
                 device_or_dtype);
}

Value Module::invoke(size_t /*method*/, ValueList /*arguments*/) { fail("{} has no forward method", name()); }

Slots Module::dispose() {
  Slots held = std::move(slots_);
  slots_.clear();
  disposed_ = true;
  return held;
}

void Module::check_usable() const { TORCHLET_CHECK(!disposed_, "this {} was freed by dispose()", name()); }

std::string join_path(std::string_view prefix, std::string_view name) {
  std::string path(prefix);
  append_item(path, name, ".");
  return path;
}

Value module_value(ModulePtr module) {
  return module ? Value(Value::Kind::kModule, make_ref<ModuleBox>(std::move(module))) : Value();
}

ModulePtr to_module(const Value& value) {
  if (value.is_none()) return nullptr;
  if (value.kind() != Value::Kind::kModule) fail<ErrorKind::kType>("expected a module, got {}", value.describe());
  return static_cast<ModuleBox*>(value.object())->module;
}

}  // namespace torchlet::nn
