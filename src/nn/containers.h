// Modules that hold other modules.
#pragma once

#include "nn/module.h"

namespace torchlet::nn {

/// Children in order, named by position unless given names.
class ModuleSequence : public Module {
 public:
  static constexpr bool kIsBuiltIn = true;

  /// Takes a module by value or by `shared_ptr`.
  template <class T>
  auto push_back(T module) {
    return register_module(format("{}", size()), std::move(module));
  }
  template <class T>
  auto push_back(std::string name, T module) {
    return register_module(std::move(name), std::move(module));
  }

  size_t size() const;
  /// A negative index counts from the end.
  const ModulePtr& at(int64_t index) const;
  template <class T>
  T& at(int64_t index) const {
    T* module = at(index)->as<T>();
    TORCHLET_CHECK(module != nullptr, "item {} of this {} is a {}", index, name(), at(index)->name());
    return *module;
  }

 protected:
  template <class... Modules>
  explicit ModuleSequence(const char* name, Modules... modules) : Module(name) {
    (push_back(std::move(modules)), ...);
  }
};

/// Runs its children in turn, each on the result of the one before.
class Sequential final : public ModuleSequence {
 public:
  template <class... Modules>
  explicit Sequential(Modules... modules) : ModuleSequence("Sequential", std::move(modules)...) {}

  Tensor forward(const Tensor& input) { return invoke(0, {input}).to_tensor(); }
  Value invoke(size_t method, ValueList arguments) override;

 private:
  ModulePtr clone_class() const override { return ModulePtr(new Sequential()); }
};

/// Holds modules for a `forward` of your own to run.
class ModuleList final : public ModuleSequence {
 public:
  template <class... Modules>
  explicit ModuleList(Modules... modules) : ModuleSequence("ModuleList", std::move(modules)...) {}

 private:
  ModulePtr clone_class() const override { return ModulePtr(new ModuleList()); }
  Named<std::string> describe_children() const override;
};

}  // namespace torchlet::nn
