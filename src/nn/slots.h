#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tensor/tensor.h"

namespace torchlet::nn {

class Module;

/// A named parameter, buffer or child. An empty one is Python's `None`.
struct Slot {
  enum class Kind : uint8_t { kParameter, kBuffer, kTransientBuffer, kModule };

  std::string name;
  Kind kind;
  Tensor tensor;
  std::shared_ptr<Module> module;

  bool is_buffer() const { return kind == Kind::kBuffer || kind == Kind::kTransientBuffer; }
};

/// A module's slots, in the order they were registered.
class Slots {
 public:
  auto begin() { return slots_.begin(); }
  auto end() { return slots_.end(); }
  auto begin() const { return slots_.begin(); }
  auto end() const { return slots_.end(); }
  size_t size() const { return slots_.size(); }
  size_t module_count() const { return module_count_; }
  const Slot& operator[](size_t index) const { return slots_[index]; }

  const Slot* find(std::string_view name) const;
  /// Replaces the slot of that name where it stands, or adds one.
  void set(Slot slot);
  /// Does nothing if there is no such slot.
  void erase(std::string_view name);

  /// Changes whenever any module's slots do, so that what was looked up by name can be checked at no cost.
  static uint64_t generation() { return generation_; }
  void clear();

 private:
  static inline uint64_t generation_ = 0;

  void extend_index();

  std::vector<Slot> slots_;
  size_t module_count_ = 0;
  /// The first slots' positions by name, once there are too many for a search. The rest are searched.
  std::map<std::string, size_t, std::less<>> positions_;
};

}  // namespace torchlet::nn
