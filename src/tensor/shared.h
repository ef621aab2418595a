// Intrusive reference counting: one word a pointer, no atomics, and blocks from the pool.
#pragma once

#include <utility>

#include "tensor/pool.h"

namespace torchlet {

class Shared {
 public:
  Shared() = default;
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  virtual ~Shared() = default;

  static void* operator new(size_t bytes) { return pool::allocate(bytes); }
  static void operator delete(void* block, size_t bytes) { pool::release(block, bytes); }

  int references() const { return references_; }

  static void retain(Shared* object) noexcept {
    if (object != nullptr) ++object->references_;
  }
  /// Out of line, because every scope that holds a tensor calls it on two paths.
  [[gnu::noinline]] static void release(Shared* object) noexcept {
    if (object != nullptr && --object->references_ == 0) delete object;
  }

 private:
  int references_ = 0;
};

/// An owning pointer to a `Shared`.
template <class T>
class [[clang::trivial_abi]] Ref {
 public:
  Ref() = default;
  explicit Ref(T* object) : object_(object) { Shared::retain(object_); }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <class Derived>
    requires std::is_base_of_v<T, Derived>
  Ref(Ref<Derived> other) : object_(std::exchange(other.object_, nullptr)) {}
  // Where the compiler knows that this was moved from, there is no call.
  [[gnu::always_inline]] ~Ref() {
    if (!__builtin_constant_p(object_ == nullptr) || object_ != nullptr) Shared::release(object_);
  }

  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  template <class>
  friend class Ref;

  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make_ref(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace torchlet
