#include "io/checkpoint.h"

#include <algorithm>

#include "io/elements.h"
#include "io/format.h"
#include "io/numpy.h"
#include "io/safetensors.h"
#include "io/shards.h"
#include "io/torch_save.h"
#include "io/torch_tar.h"

namespace torchlet {
namespace io {
namespace {

Value read_archive(const Zip& archive) {
  TORCHLET_CHECK(archive.find_in_any_folder("archive_format") == nullptr &&
                     archive.find_in_any_folder("serialized_exported_program.json") == nullptr,
                 "this is a .pt2 file from torch.export, which holds a program: use torch.export.load");
  if (const Region* pickle = archive.find_in_any_folder("data.pkl")) return read_torch_archive(archive, *pickle);

  Value arrays = read_npz(archive);
  TORCHLET_CHECK(!arrays.entries().empty() || archive.entries().empty(),
                 "this ZIP archive has no data.pkl or .npy entry, so it is not PyTorch's or NumPy's. If it holds a "
                 "checkpoint, unpack it; its first entry is '{}'",
                 archive.entries()[0].name);
  return arrays;
}

Value read_file(const Ref<File>& file) {
  switch (detect_format(*file)) {
    case Format::kSafetensors: return read_safetensors(file);
    case Format::kZip: return read_archive(Zip(file));
    case Format::kTar: return read_torch_tar(file);
    case Format::kPickle: return read_pickle_file(file);
    case Format::kNpy: return read_npy(Region::of(file, 0, file->size()));
    case Format::kJson: break;
  }
  fail("this is an index of {} shards: load it by its URL or path, so that they can be found beside it",
       ShardIndex(*file).names().size());
}

void collect_tensors(const Value& value, Tensors& tensors) {
  if (value.is_tensor()) {
    tensors.push_back(value.to_tensor());
  } else if (value.is_list()) {
    for (const Value& item : value.items()) collect_tensors(item, tensors);
  } else if (value.is_dict()) {
    for (const auto& [key, item] : value.entries()) collect_tensors(item, tensors);
  }
}

}  // namespace

Values shard_names(File& file) { return detect_format(file) == Format::kJson ? ShardIndex(file).names() : Values(); }

Value open_checkpoint(std::span<const Ref<File>> files) {
  if (files.size() == 1) return read_file(files[0]);

  const ShardIndex index(*files[0]);
  TORCHLET_CHECK(index.names().size() == files.size() - 1, "the index lists {} shards, got {}", index.names().size(),
                 files.size() - 1);
  Values shards;
  for (const Value& name : index.names()) {
    const char* caller = ErrorSubject::current();
    const std::string shard = format("{}: shard {}", caller != nullptr ? caller : "load", name.repr());
    const ErrorSubject subject(shard.c_str());
    shards.push_back(read_file(files[shards.size() + 1]));
  }
  return index.merge(shards);
}

Value open_checkpoint(std::span<const std::byte> bytes) { return read_file(File::borrowing(bytes)); }

Value open_checkpoint(const std::string& path) {
  Vector<Ref<File>> files = {File::at_path(path)};
  for (const Value& name : shard_names(*files[0])) {
    files.push_back(File::at_path(format("{}{}", path.substr(0, path.rfind('/') + 1), name.to_string())));
  }
  return open_checkpoint(files);
}

Value read_tensors(Value checkpoint) {
  Tensors tensors;
  collect_tensors(checkpoint, tensors);
  for (const Tensor& tensor : tensors) tensor.storage().data();
  return checkpoint;
}

}  // namespace io

Value load(std::span<const std::byte> bytes) {
  const ErrorSubject subject("load");
  return io::read_tensors(io::open_checkpoint(bytes));
}

Value load(const std::string& path) {
  const ErrorSubject subject("load");
  return io::read_tensors(io::open_checkpoint(path));
}

std::vector<std::byte> save(const Value& dict) {
  const ErrorSubject subject("save");
  const io::SafetensorsWriter writer(dict);
  Buffer::check_size(writer.size());
  std::vector<std::byte> bytes(writer.size());
  writer.write(
      [&](int64_t offset, std::span<const std::byte> piece) { std::ranges::copy(piece, bytes.data() + offset); });
  return bytes;
}

}  // namespace torchlet
