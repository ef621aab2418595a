#pragma once

#include <cstddef>
#include <cstdint>

#include "tensor/pool.h"
#include "tensor/shared.h"

namespace torchlet {

/// The bytes that a tensor and its views share.
class Storage final : public Shared {
 public:
  /// Contents that are produced at first use: random weights, part of a file, or data kept in another order.
  class Source : public Shared {
   public:
    /// Writes all `size` bytes. If it throws, the storage is as it was.
    virtual void fill(std::byte* destination, size_t size) = 0;

    /// Above 0 for a smaller form of the contents, such as int8 weights, which stays until they are written to.
    size_t compact_size = 0;
  };

  /// Something computed from the contents, such as packed weights. It dies when they change.
  class Derived : public Shared {
   public:
    Ref<Derived> next;
  };

  /// Uninitialised contents.
  explicit Storage(int64_t size);
  Storage(int64_t size, Ref<Source> source);
  ~Storage() override;

  size_t size() const { return size_; }

  const std::byte* data() {
    if (source_) [[unlikely]]
      fill_from_source();
    return buffer_.data();
  }
  std::byte* mutable_data() {
    data();
    mark_written();
    return buffer_.data();
  }

  /// What will produce the contents, or null once they exist, unless it is a compact form of them.
  Source* source() const { return source_.get(); }
  /// Discards the contents in favour of a source's.
  void set_source(Ref<Source> source);
  /// Exchanges contents with a storage of the same size, without copying.
  void swap_contents(Storage& other);

  /// Changes at every write, and is never the same for two storages.
  uint64_t version() const { return version_; }
  void mark_written();

  /// The head of the list of things derived from the current contents.
  Ref<Derived>& derived() { return derived_; }

  /// The total size of all storages. JavaScript reads it in place.
  static const double& live_bytes();

 private:
  void fill_from_source();
  /// Adds `sign` times this storage's share to `live_bytes`.
  void count(double sign) const;

  size_t size_;
  Buffer buffer_;
  Ref<Source> source_;
  Ref<Derived> derived_;
  uint64_t version_;
};

}  // namespace torchlet
