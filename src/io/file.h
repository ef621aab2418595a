// Bytes that are read a range at a time, so that a file need not be in wasm memory.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tensor/shared.h"

namespace torchlet::io {

class File : public Shared {
 public:
  /// The bytes must outlive the file.
  static Ref<File> borrowing(std::span<const std::byte> bytes);
  static Ref<File> owning(std::string bytes);
  static Ref<File> at_path(const std::string& path);

  int64_t size() const { return size_; }

  /// Says that the file is incomplete unless it has this range. The readers below check this first.
  void check_range(int64_t offset, int64_t count) const;
  void read(int64_t offset, void* destination, size_t count);
  std::string read_text(int64_t offset, int64_t count);
  /// An unsigned little-endian integer of up to 8 bytes.
  uint64_t read_integer(int64_t offset, size_t count);

 protected:
  explicit File(int64_t size) : size_(size) {}

  /// Copies a range that is known to be inside the file, and says whether it could.
  virtual bool copy(int64_t offset, void* destination, size_t count) = 0;

 private:
  void copy_or_fail(int64_t offset, void* destination, size_t count);

  int64_t size_;
  /// Parsers read a few bytes at a time, which this serves without a call to `copy` for each.
  std::array<std::byte, 1024> window_;
  int64_t window_start_ = 0;
  int64_t window_end_ = 0;
};

/// Throws the error for a file that breaks its format's rules.
[[noreturn]] void fail_damaged(std::string_view reason);
void check_intact(bool condition, const char* reason);

}  // namespace torchlet::io
