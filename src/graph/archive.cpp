#include "graph/archive.h"

#include "graph/fields.h"
#include "io/checkpoint.h"
#include "io/format.h"
#include "io/json.h"
#include "io/name_index.h"

namespace torchlet::graph {
namespace {

// Within a major version, the format only gains fields.
constexpr int64_t kSchemaMajor = 8;
constexpr const char* kSupported =
    "Torchlet reads schema 8 as PyTorch 2.9 and later write it, so export the model again";

Ref<io::File> expect_zip(const Ref<io::File>& file) {
  TORCHLET_CHECK(io::detect_format(*file) == io::Format::kZip,
                 "this is a checkpoint, not a .pt2 file from torch.export.save; torch.load reads it");
  return file;
}

std::string schema_of(const Value& program) {
  const Value& version = field(program, "schema_version");
  if (!version.is_dict()) return version.describe();
  return format("{}.{}", field(version, "major").to_int(), field(version, "minor").to_int());
}

Dims read_sizes(const Value& sizes) {
  Dims dims;
  for (const Value& size : sizes.items()) dims.push_back(field(size, "as_int").to_int());
  return dims;
}

}  // namespace

Archive::Archive(const Ref<io::File>& file) : zip_(expect_zip(file)) {
  const io::Region* json = zip_.find_in_any_folder("serialized_exported_program.json");
  const bool is_first_layout = json != nullptr;
  if (const io::Region* marker = zip_.find_in_any_folder("archive_format")) {
    root_ = marker->name.substr(0, marker->name.rfind('/') + 1);
    const std::string folder = root_ + "models/";
    for (const io::Region& entry : zip_.entries()) {
      if (!entry.name.starts_with(folder) || !entry.name.ends_with(".json")) continue;
      TORCHLET_CHECK(json == nullptr, "the file holds several programs; save each in a file of its own");
      json = &entry;
      model_name_ = entry.name.substr(folder.size(), entry.name.rfind('.') - folder.size());
    }
  }
  TORCHLET_CHECK(json != nullptr,
                 "this archive holds no program from torch.export.save. If it is a checkpoint or TorchScript, "
                 "torch.load reads its weights");

  program_ = io::parse_json(json->read_text(), "the program");
  schema_ = schema_of(program_);
  TORCHLET_CHECK(schema_.starts_with(format("{}.", kSchemaMajor)), "the file has schema {}; {}", schema_, kSupported);
  TORCHLET_CHECK(!is_first_layout && zip_.find(format("{}data/weights/{}_weights_config.json", root_, model_name_)),
                 "the file has schema {} with its weights in one pickle, as before PyTorch 2.9; {}", schema_,
                 kSupported);
}

void Archive::read_folder(std::string_view folder, Entries& tensors) const {
  const std::string path = format("{}data/{}/", root_, folder);
  const io::Region* list = zip_.find(format("{}{}_{}_config.json", path, model_name_, folder));
  if (list == nullptr) return;

  const Value config = io::parse_json(list->read_text(), "the list of tensors");
  io::NameIndex first_in_file;
  for (const auto& [name, entry] : field(config, "config").entries()) {
    TORCHLET_CHECK(field(entry, "use_pickle") == false, "'{}' is a tensor subclass or another Python object", name);
    const Value& meta = field(entry, "tensor_meta");
    const io::Encoding encoding = read_encoding(field(meta, "dtype"));
    const std::string_view file_name = field(entry, "path_name").to_string();

    const size_t earlier = first_in_file.find(file_name);
    const Tensor sibling = earlier == io::NameIndex::kAbsent ? Tensor() : tensors[earlier].second.to_tensor();
    const bool shares = sibling.defined() && sibling.dtype() == encoding.dtype && sibling.numel() > 0;
    const Tensor tensor = Tensor::over(
        shares ? Ref(&sibling.storage()) : io::lazy_storage(zip_.at(path + std::string(file_name)), encoding),
        encoding.dtype, read_sizes(field(meta, "sizes")), read_sizes(field(meta, "strides")),
        field(field(meta, "storage_offset"), "as_int").to_int());
    if (!sibling.defined()) first_in_file.set(file_name, tensors.size());
    tensors.emplace_back(name, shares && tensor.is_alias_of(sibling) ? sibling : tensor);
  }
}

Entries Archive::read_tensors() const {
  Entries tensors;
  read_folder("weights", tensors);
  read_folder("constants", tensors);
  return io::read_tensors(Value(std::move(tensors))).entries();
}

}  // namespace torchlet::graph
