// The module tree, for `web/module.ts`.
#include "bindings/modules.gen.h"
#include "bindings/wire.h"
#include "graph/quantization.h"
#include "nn/cloner.h"
#include "nn/containers.h"

namespace torchlet::bindings {
namespace {

using nn::Module;
using nn::ModulePtr;
using nn::Slot;

Value to_value(const Tensor& tensor) { return tensor; }
Value to_value(Module* module) { return nn::module_value(module->shared_from_this()); }

template <class T>
Value to_pairs(const nn::Named<T>& named, std::string_view prefix = {}) {
  Values pairs;
  for (const auto& [name, item] : named) pairs.push_back(Value::list({nn::join_path(prefix, name), to_value(item)}));
  return Value(std::move(pairs));
}

nn::ModuleSequence& sequence_of(Module& module) {
  auto* sequence = module.as<nn::ModuleSequence>();
  TORCHLET_CHECK(sequence != nullptr, "{} is neither a Sequential nor a ModuleList", module.name());
  return *sequence;
}

}  // namespace

/// The handle of a new container, or of a module with no behaviour of its own.
TORCHLET_OP("_create_module(str kind) -> int")
int64_t create_module(std::string_view kind) {
  if (kind == "Sequential") return export_module(ModulePtr(new nn::Sequential()));
  if (kind == "ModuleList") return export_module(ModulePtr(new nn::ModuleList()));
  if (kind == "ModuleDict") return export_module(ModulePtr(new nn::ModuleDict()));
  if (kind == "ParameterList") return export_module(ModulePtr(new nn::ParameterList()));
  if (kind == "ParameterDict") return export_module(ModulePtr(new nn::ParameterDict()));
  return export_module(ModulePtr(new Module(std::string(kind))));
}

TORCHLET_OP("insert(Module sequence, int index, Module module) -> ()")
void insert(nn::Module& sequence, int64_t index, const nn::ModulePtr& module) {
  sequence_of(sequence).insert(index, module);
}

TORCHLET_OP("pop(Module sequence, int key) -> Module")
Value pop(nn::Module& sequence, int64_t key) { return nn::module_value(sequence_of(sequence).pop(key)); }

TORCHLET_OP("_set_name(Module module, str name) -> ()")
void set_name(nn::Module& module, std::string_view name) { module.set_name(std::string(name)); }

TORCHLET_OP("_name(Module module) -> str")
std::string name(nn::Module& module) { return module.name(); }

TORCHLET_OP("_repr(Module module) -> str")
std::string repr(nn::Module& module) { return module.repr(); }

/// Makes C++ parents call the module through JavaScript, for its hooks or its own `forward`.
TORCHLET_OP("_intercept(Module module, bool on) -> ()")
void intercept(nn::Module& module, bool on) {
  const Module::Caller through_javascript = [](Module& own, ValueList arguments) {
    return call_back(own.host_handle, arguments);
  };
  module.set_caller(on ? through_javascript : nullptr);
}

/// Each slot as its name, its kind and any child.
TORCHLET_OP("_slots(Module module) -> Any[]")
Value slots(nn::Module& module) {
  Values rows;
  for (const Slot& slot : module.slots()) {
    rows.push_back(Value::list({slot.name, static_cast<int>(slot.kind), nn::module_value(slot.module)}));
  }
  return Value(std::move(rows));
}

TORCHLET_OP("_get_tensor(Module module, str name) -> Tensor?")
Tensor get_tensor(nn::Module& module, std::string_view name) { return module.tensor(name); }

TORCHLET_OP("_set_slot(Module module, str name, int kind, Tensor|Module? value) -> ()")
void set_slot(nn::Module& module, std::string_view name, int64_t kind, const Value& value) {
  Slot slot{std::string(name), static_cast<Slot::Kind>(kind), {}, {}};
  const bool wants_module = slot.kind == Slot::Kind::kModule;
  if (!value.is_none() && value.is_tensor() == wants_module) {
    fail<ErrorKind::kType>("{}: '{}' must be {} or null, got {}", module.name(), name,
                           wants_module ? "a module" : "a tensor", value.describe());
  }
  if (wants_module) {
    slot.module = nn::to_module(value);
  } else {
    slot.tensor = value.to_tensor();
  }
  const ErrorSubject subject(module.name().c_str());
  module.set_slot(std::move(slot));
}

TORCHLET_OP("_erase_slot(Module module, str name) -> ()")
void erase_slot(nn::Module& module, std::string_view name) { module.erase_slot(name); }

TORCHLET_OP("unregister_module(Module module, str name) -> ()")
void unregister_module(nn::Module& module, std::string_view name) { module.unregister_module(name); }

// Each of these has Python's signature, and the C++ API's.
TORCHLET_OP("named_parameters(Module module, str prefix='', bool recurse=True, bool remove_duplicate=True) -> Any[]")
TORCHLET_OP("named_parameters(Module module, bool recurse=True) -> Any[]")
Value named_parameters(nn::Module& module, bool recurse, std::string_view prefix, bool remove_duplicate) {
  return to_pairs(module.named_parameters(recurse, remove_duplicate), prefix);
}

TORCHLET_OP("named_buffers(Module module, str prefix='', bool recurse=True, bool remove_duplicate=True) -> Any[]")
TORCHLET_OP("named_buffers(Module module, bool recurse=True) -> Any[]")
Value named_buffers(nn::Module& module, bool recurse, std::string_view prefix, bool remove_duplicate) {
  return to_pairs(module.named_buffers(recurse, remove_duplicate), prefix);
}

TORCHLET_OP("named_children(Module module) -> Any[]")
Value named_children(nn::Module& module) { return to_pairs(module.named_children()); }

TORCHLET_OP("named_modules(Module module, str prefix='', bool include_self=True, bool remove_duplicate=True) -> Any[]")
TORCHLET_OP("named_modules(Module module, bool include_self=True) -> Any[]")
Value named_modules(nn::Module& module, std::string_view prefix, bool include_self, bool remove_duplicate) {
  return to_pairs(module.named_modules(std::string(prefix), include_self, remove_duplicate));
}

TORCHLET_OP("state_dict(Module module, *, str prefix='') -> Dict")
Value state_dict(nn::Module& module, std::string_view prefix) {
  Entries entries;
  for (const auto& [name, tensor] : module.state_dict()) entries.emplace_back(std::string(prefix) + name, tensor);
  return Value(std::move(entries));
}

TORCHLET_OP("train(Module module, bool mode=True) -> ()")
void train(nn::Module& module, bool mode) { module.train(mode); }

TORCHLET_OP("training(Module module, bool mode) -> ()")
void set_training(nn::Module& module, bool mode) { module.set_training(mode); }

TORCHLET_OP("is_training(Module module) -> bool")
bool is_training(nn::Module& module) { return module.is_training(); }

TORCHLET_OP("to(Module module, str? device=None, str? dtype=None, bool non_blocking=False) -> ()")
void to(nn::Module& module, std::optional<std::string_view> device, std::optional<std::string_view> dtype,
        bool /*non_blocking*/) {
  module.to(device.value_or("cpu"));
  module.to(dtype.value_or("float32"));
}

TORCHLET_OP("zero_grad(Module module, bool set_to_none=True) -> ()")
void zero_grad(nn::Module& module, bool set_to_none) { module.zero_grad(set_to_none); }

TORCHLET_OP("is_serializable(Module module) -> bool")
bool is_serializable(nn::Module& module) { return module.is_serializable(); }

TORCHLET_OP("quantize_dynamic(Module model, Any[] parts) -> ()")
void quantize_parts(nn::Module& model, ValueList parts) {
  std::vector<Module*> chosen;
  for (const Value& part : parts) chosen.push_back(nn::to_module(part).get());
  quantize_dynamic(model, chosen);
}

/// Copies modules and tensors together, keeping whatever they share. The modules come back as handles.
TORCHLET_OP("clone(Any[] modules, Tensor[] tensors) -> (int[], Tensor[])")
Value clone(ValueList modules, TensorList tensors) {
  nn::Cloner cloner;
  for (const Value& module : modules) cloner.clone(*nn::to_module(module));
  Values copies;
  for (const Tensor& tensor : tensors) copies.emplace_back(cloner.clone(tensor));
  Values handles;
  for (const Value& module : modules) handles.emplace_back(export_module(cloner.clone(*nn::to_module(module))));
  return Value::list({Value(std::move(handles)), Value(std::move(copies))});
}

}  // namespace torchlet::bindings
