// The storages that a pickle refers to, which each of PyTorch's formats keeps in its own way.
#pragma once

#include <optional>

#include "io/elements.h"
#include "io/name_index.h"
#include "io/pickle.h"

namespace torchlet::io {

/// What a pickle leaves to the file around it. By default there is nothing, and asking is an error.
class PickleContext {
 public:
  virtual ~PickleContext() = default;

  /// The storage that a tensor's first argument names, read as `encoding`. There is one for each key and encoding.
  Ref<Storage> storage(std::string_view key, Encoding encoding);

  /// What an identifier that is only a key stands for.
  virtual Value persistent(std::string_view key);

  /// Whether an attribute of a TorchScript class belongs in its state dict.
  virtual bool is_state(std::string_view /*class_name*/, std::string_view /*attribute*/) { return true; }

 protected:
  virtual Region storage_bytes(std::string_view key);

  bool is_big_endian_ = false;

 private:
  Vector<Ref<Storage>> storages_;
  NameIndex positions_;
};

/// A view of the storage that `elements` is on, with its offset counted from theirs. Throws if it reaches outside.
Tensor view_of(const Tensor& elements, const Dims& shape, const Dims& strides, int64_t offset);

/// The elements of a storage class such as `torch.FloatStorage`. An untyped storage's are bytes.
std::optional<Encoding> storage_encoding(const Pickled& storage_class);

}  // namespace torchlet::io
