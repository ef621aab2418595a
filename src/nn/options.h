#pragma once

#include "ops/schema.h"

namespace torchlet::nn {

/// The field list of one Options class.
struct OptionsKind {
  const char* name;
  const Argument* fields;
  size_t field_count;

  Signature signature() const { return {fields, field_count}; }
};

/// What a setter takes for a list or a union: `stride(2)`, `stride({2, 1})`, `padding("same")`.
class OptionValue : public Value {
 public:
  using Value::Value;
  OptionValue(Value value) : Value(std::move(value)) {}
  OptionValue(std::initializer_list<Value> items) : Value(list(items)) {}
};

/// A layer's settings. The typed classes, such as `GRUOptions`, are generated, and add only accessors.
class Options {
 public:
  /// Is told of each change, and may refuse it by throwing.
  class Watcher {
   public:
    virtual void options_changed(const Options& changed, const Options& previous) = 0;

   protected:
    ~Watcher() = default;
  };

  /// Takes arguments as the layer's constructor does in Python.
  Options(const OptionsKind& kind, ValueList arguments);
  /// Copies are not watched, and assignment leaves the watcher as it is.
  Options(const Options& other) : kind_(other.kind_), values_(other.values_) {}
  Options& operator=(const Options& other);
  ~Options();

  const OptionsKind& kind() const { return *kind_; }
  const Value& at(size_t index) const { return values_[index]; }
  /// A field by its Python name; `find` gives null if there is none.
  const Value& operator[](std::string_view name) const;
  const Value* find(std::string_view name) const;

  void set(size_t index, const Value& value);
  /// Changes several fields, by their Python names, as one change.
  void update(const Entries& changes);
  Entries entries() const;
  /// Sets the fields that hold a tensor or a module to `None`, without telling the watcher.
  void release_objects();

  void watch(Watcher* watcher) { watcher_ = watcher; }

  /// Prints fields as Python does. In `pattern`, `name` gives the value, `=name` gives `name=value`, and `?name` gives
  /// that only if it is not the default. A `!` after the name quotes a string.
  std::string describe(std::string_view pattern) const;

 private:
  size_t index_of(std::string_view name) const;

  const OptionsKind* kind_;
  Values values_;
  Watcher* watcher_ = nullptr;
};

}  // namespace torchlet::nn
