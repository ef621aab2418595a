#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

#include "nn/slots.h"
#include "tensor/value.h"

namespace torchlet::nn {

class Cloner;

template <class T>
using Named = std::vector<std::pair<std::string, T>>;

struct LoadOptions {
  /// Whether a missing or unexpected key is an error. A wrong shape always is.
  bool strict = true;
  /// A dotted path through nested dicts and key prefixes, such as `"ema.module."`. By default, the one that fits.
  std::optional<std::string> prefix;
};

struct IncompatibleKeys {
  std::vector<std::string> missing_keys;
  std::vector<std::string> unexpected_keys;
};

/// The base of every layer and model: a tree of named parameters, buffers and children. A new one is in eval mode.
class Module : public std::enable_shared_from_this<Module> {
 public:
  /// Without a name, it takes its class's.
  explicit Module(std::string name = {});
  /// A copy shares the tensors and children; `clone` does not.
  Module(const Module&);
  Module& operator=(const Module&) = delete;
  virtual ~Module();

  const std::string& name() const;
  void set_name(std::string name) { name_ = std::move(name); }

  /// These add or replace, and return what they were given. An undefined tensor is `None`.
  Tensor register_parameter(std::string name, Tensor tensor);
  Tensor register_buffer(std::string name, Tensor tensor, bool persistent = true);
  template <class T>
  std::shared_ptr<T> register_module(std::string name, std::shared_ptr<T> module);
  template <std::derived_from<Module> T>
  std::shared_ptr<T> register_module(std::string name, T module) {
    return register_module(std::move(name), std::make_shared<T>(std::move(module)));
  }
  void unregister_module(std::string_view name);

  /// A parameter or buffer of this module itself, and a direct child. They throw if there is no such name.
  const Tensor& tensor(std::string_view name) const;
  const std::shared_ptr<Module>& child(std::string_view name) const;

  const Slots& slots() const { return slots_; }
  void set_slot(Slot slot);
  void erase_slot(std::string_view name) { slots_.erase(name); }

  /// In PyTorch's order, with whatever is tied or shared listed once.
  Named<Tensor> named_parameters(bool recurse = true, bool remove_duplicate = true) const;
  Named<Tensor> named_buffers(bool recurse = true, bool remove_duplicate = true) const;
  Named<Module*> named_children() const;
  Named<Module*> named_modules(const std::string& prefix = {}, bool include_self = true,
                               bool remove_duplicate = true) const;
  std::vector<Tensor> parameters(bool recurse = true) const { return values_of(named_parameters(recurse)); }
  std::vector<Tensor> buffers(bool recurse = true) const { return values_of(named_buffers(recurse)); }
  std::vector<Module*> children() const { return values_of(named_children()); }
  std::vector<Module*> modules(bool include_self = true) const { return values_of(named_modules({}, include_self)); }

  /// Calls `function` on every descendant, children before their parent, and then on this module.
  void apply(const std::function<void(Module&)>& function);

  /// Every parameter and persistent buffer under all its names, sharing this module's storage.
  Named<Tensor> state_dict() const;
  /// Copies weights in, folding weight norm and spectral norm. If it throws, nothing has changed.
  IncompatibleKeys load_state_dict(const Value& state_dict, const LoadOptions& options = {});
  IncompatibleKeys load_state_dict(const Named<Tensor>& state_dict, const LoadOptions& options = {});
  /// `load_state_dict` on a file in any format that `torchlet::load` reads. Only the tensors it needs are read.
  IncompatibleKeys load(std::span<const std::byte> bytes, const LoadOptions& options = {});
  IncompatibleKeys load(const std::string& path, const LoadOptions& options = {});
  /// The state dict as a safetensors file.
  std::vector<std::byte> save() const;

  /// A deep copy that keeps ties. A class of your own gets this by deriving from `Cloneable`.
  std::shared_ptr<Module> clone() const;

  void train(bool on = true);
  void eval() { train(false); }
  bool is_training() const { return training_; }
  /// Sets the mode of this module alone.
  void set_training(bool on) { training_ = on; }

  /// Accepts `"cpu"` and `"float32"`, which every module already is, and explains any other.
  void to(std::string_view device_or_dtype) const;
  void to(DType dtype) const { to(dtype_name(dtype)); }
  /// There is no autograd, so there are never gradients to clear.
  void zero_grad(bool /*set_to_none*/ = true) {}
  virtual bool is_serializable() const { return true; }

  template <class T>
  T* as() {
    return dynamic_cast<T*>(this);
  }
  template <class T>
  const T* as() const {
    return dynamic_cast<const T*>(this);
  }

  /// Python's `repr` of the whole tree.
  std::string repr() const;
  /// What `repr` shows between the parentheses, ahead of the children.
  virtual std::string extra_repr() const { return {}; }
  /// Writes this module's own line, without its children.
  template <class Traits>
  void pretty_print(std::basic_ostream<char, Traits>& stream) const {
    stream << name() << '(' << extra_repr() << ')';
  }

  /// Runs `forward` without knowing its signature. A parent calls its children this way, so that any may be replaced.
  Value call(ValueList arguments) { return caller_ != nullptr ? caller_(*this, arguments) : invoke(0, arguments); }
  /// Runs a built-in method by its position in the layer's table, where `forward` is first.
  virtual Value invoke(size_t method, ValueList arguments);

  /// Routes `call` elsewhere: to a C++ class's own `forward`, or to JavaScript.
  using Caller = Value (*)(Module&, ValueList);
  void set_caller(Caller caller) { caller_ = caller; }

  /// Gives up all tensors and children at once, and returns them. Running the module afterwards is an error.
  virtual Slots dispose();

  /// The handle by which JavaScript knows this module, or 0.
  int32_t host_handle = 0;

 protected:
  /// Throws if the module cannot run.
  void check_usable() const;

  /// A new module of this class. `Cloner` fills its slots.
  virtual std::shared_ptr<Module> clone_class() const;
  /// True if `clone_class` rebuilds slots that the class's own members refer to, and which must therefore stay.
  virtual bool rebuilds_when_cloned() const { return false; }
  /// The children's lines in `repr`, as name and text.
  virtual Named<std::string> describe_children() const;

  Slots slots_;

 private:
  friend class Cloner;

  template <class T>
  static std::vector<T> values_of(Named<T> named) {
    std::vector<T> values;
    values.reserve(named.size());
    for (auto& [name, value] : named) values.push_back(std::move(value));
    return values;
  }

  mutable std::string name_;
  Caller caller_ = nullptr;
  bool training_ = false;
  bool disposed_ = false;
};

template <class T>
std::shared_ptr<T> Module::register_module(std::string name, std::shared_ptr<T> module) {
  set_slot({std::move(name), Slot::Kind::kModule, {}, module});
  // A class of the user's has no table of methods, so this is where its `forward` becomes callable by a parent.
  if constexpr (requires(T& own, Tensor input) { Value(own.forward(input)); } && !requires { T::kIsBuiltIn; }) {
    if (!module) return module;
    module->set_caller([](Module& own, ValueList arguments) {
      TORCHLET_CHECK(arguments.size() == 1, "{} takes one tensor, got {} arguments", own.name(), arguments.size());
      return Value(static_cast<T&>(own).forward(arguments[0].to_tensor()));
    });
  }
  return module;
}

/// Gives a class `clone`. Its `reset` registers everything afresh and sets the members that refer to it.
template <class Derived>
class Cloneable : public Module {
 public:
  using Module::Module;
  virtual void reset() = 0;

 private:
  std::shared_ptr<Module> clone_class() const override {
    auto copy = std::make_shared<Derived>(static_cast<const Derived&>(*this));
    copy->slots_ = {};
    copy->reset();
    return copy;
  }
  bool rebuilds_when_cloned() const override { return true; }
};

// A template, so that only programs that print link iostreams.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const Module& module) {
  return stream << module.repr();
}

/// `prefix.name`, or `name` if there is no prefix.
std::string join_path(std::string_view prefix, std::string_view name);

/// A module as an argument or an option. Null is `None`.
Value module_value(std::shared_ptr<Module> module);
std::shared_ptr<Module> to_module(const Value& value);

using ModulePtr = std::shared_ptr<Module>;

}  // namespace torchlet::nn

namespace torchlet {
TORCHLET_FROM_VALUE(nn::ModulePtr, nn::to_module(value));
TORCHLET_FROM_VALUE(nn::Module, (*nn::to_module(value)));
}  // namespace torchlet
