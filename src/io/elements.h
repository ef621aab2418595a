// Elements as files store them, and tensors that read and convert them at first use.
#pragma once

#include <optional>
#include <string_view>

#include "io/region.h"
#include "tensor/value.h"

namespace torchlet::io {

/// Whose name for an element type: `bfloat16`, `BFloat16Storage`, `BF16`, or NumPy's `f2`.
enum class Naming : uint8_t { kTorch, kStorageClass, kSafetensors, kNumpy };

struct Encoding {
  enum class Kind : uint8_t { kSigned, kUnsigned, kFloat, kBrainFloat, kE4M3, kE5M2, kE4M3Unsigned0, kE5M2Unsigned0 };

  /// What it becomes when read.
  DType dtype;
  Kind kind;
  /// Bytes to an element.
  uint8_t size;
  bool is_big_endian = false;

  static std::optional<Encoding> find(Naming naming, std::string_view name);
  /// The name of the encoding that a dtype is written in.
  static const char* name_of(Naming naming, DType dtype);

  /// The size of a row-major tensor. Throws if the shape is impossible.
  int64_t bytes_for(const Dims& shape) const;
};

/// A storage for the elements in `region` after its first `skipped` bytes. It reads them at first use.
Ref<Storage> lazy_storage(Region region, Encoding encoding, int64_t skipped = 0);
/// A row-major tensor on such a storage, which it must fill exactly.
Tensor lazy_tensor(Region region, Encoding encoding, const Dims& shape, int64_t skipped = 0);

/// A row-major copy in a storage of its own. From a lazy storage it reads only what it needs, and leaves that lazy.
Tensor read_copy(const Tensor& tensor, DType dtype);

/// Grows memory once for `bytes` that are about to be read. Growing as they come is slower, and overshoots by a fifth.
void expect_to_read(int64_t bytes);

/// What stands in a checkpoint for a tensor that has no counterpart here, so that the rest can still be loaded.
Value unsupported(std::string_view what);

}  // namespace torchlet::io
