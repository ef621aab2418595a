// The safetensors format: the length of a JSON header, the header, and then each tensor's row-major elements.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "io/file.h"
#include "tensor/value.h"

namespace torchlet::io {

/// A dict of lazy tensors. A tied weight that the metadata points to another name has both names.
Value read_safetensors(const Ref<File>& file);

/// Lays out a dict of tensors as a file. A tied weight is written under each name, so that any reader finds them all.
class SafetensorsWriter {
 public:
  /// Throws unless every value is a tensor.
  explicit SafetensorsWriter(const Value& dict);

  int64_t size() const { return header_.size() + data_size_; }
  /// Gives `put` each piece of the file, with its offset.
  void write(const std::function<void(int64_t, std::span<const std::byte>)>& put) const;

 private:
  std::string header_;
  /// In the order that they are stored.
  Tensors tensors_;
  int64_t data_size_ = 0;
};

}  // namespace torchlet::io
