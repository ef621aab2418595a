// Reads weights in any format, which is told from the bytes, and writes safetensors. Nothing in a file is executed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/file.h"
#include "tensor/value.h"

namespace torchlet {

/// The checkpoint as it was saved: dicts, lists, numbers, strings and tensors. A module gives its flat state dict.
Value load(std::span<const std::byte> bytes);
/// The path may also be that of an index of shards.
Value load(const std::string& path);

/// A dict of tensors as a safetensors file.
std::vector<std::byte> save(const Value& dict);

namespace io {

/// The paths of the shards that an index lists, from its folder, as strings. Any other checkpoint has none.
Values shard_names(File& file);

/// The checkpoint with its tensors still unread: each keeps its file, and reads it at first use.
/// `files` is one file, or an index followed by its shards in the order of `shard_names`.
Value open_checkpoint(std::span<const Ref<File>> files);
Value open_checkpoint(std::span<const std::byte> bytes);
Value open_checkpoint(const std::string& path);

/// Reads all the tensors of a checkpoint, which then no longer needs its files.
Value read_tensors(Value checkpoint);

}  // namespace io
}  // namespace torchlet
