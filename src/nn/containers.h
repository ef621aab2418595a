// Modules that hold other modules, or parameters.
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
    return register_module(free_name(size()), std::move(module));
  }
  template <class T>
  auto push_back(std::string name, T module) {
    return register_module(std::move(name), std::move(module));
  }

  /// Puts a module before position `index`. The items must be named by position.
  template <class T>
  auto insert(int64_t index, T module) {
    const size_t position = position_to_insert(index);
    auto added = push_back(std::move(module));
    move_last_to(position);
    return added;
  }
  /// Removes an item and returns it. As in PyTorch, the rest are then named by position.
  ModulePtr pop(int64_t index);

  size_t size() const { return slots_.module_count(); }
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

 private:
  std::string free_name(size_t position) const;
  size_t position_to_insert(int64_t index) const;
  void move_last_to(size_t position);
  std::vector<ModulePtr> items() const;
  void replace_items(const std::vector<ModulePtr>& items);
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

/// Holds modules by name, in the order they were added.
class ModuleDict final : public Module {
 public:
  static constexpr bool kIsBuiltIn = true;
  ModuleDict() : Module("ModuleDict") {}

  /// Adds or replaces. Takes a module by value or by `shared_ptr`.
  template <class T>
  auto insert(std::string key, T module) {
    return register_module(std::move(key), std::move(module));
  }
  const ModulePtr& operator[](std::string_view key) const { return child(key); }
  bool contains(std::string_view key) const { return slots_.find(key) != nullptr; }
  size_t size() const { return slots_.module_count(); }
  ModulePtr pop(std::string_view key);

 private:
  ModulePtr clone_class() const override { return ModulePtr(new ModuleDict()); }
};

/// Holds parameters, named by position.
class ParameterList final : public Module {
 public:
  static constexpr bool kIsBuiltIn = true;
  explicit ParameterList(TensorList parameters = {});

  Tensor append(const Tensor& parameter) { return register_parameter(format("{}", size()), parameter); }
  /// A negative index counts from the end.
  const Tensor& at(int64_t index) const { return tensor(format("{}", index < 0 ? index + size() : index)); }
  size_t size() const { return slots_.size(); }
  std::string extra_repr() const override;

 private:
  ModulePtr clone_class() const override { return ModulePtr(new ParameterList()); }
};

/// Holds parameters by name, in the order they were added.
class ParameterDict final : public Module {
 public:
  static constexpr bool kIsBuiltIn = true;
  ParameterDict() : Module("ParameterDict") {}

  /// Adds or replaces.
  Tensor insert(std::string key, const Tensor& parameter) { return register_parameter(std::move(key), parameter); }
  const Tensor& operator[](std::string_view key) const { return tensor(key); }
  bool contains(std::string_view key) const { return slots_.find(key) != nullptr; }
  size_t size() const { return slots_.size(); }
  Tensor pop(std::string_view key);
  std::string extra_repr() const override;

 private:
  ModulePtr clone_class() const override { return ModulePtr(new ParameterDict()); }
};

}  // namespace torchlet::nn
