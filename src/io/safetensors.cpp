#include "io/safetensors.h"

#include "io/elements.h"
#include "io/json.h"
#include "io/name_index.h"
#include "ops/layout.h"

namespace torchlet::io {
namespace {

constexpr int64_t kLengthBytes = 8;
constexpr std::string_view kMetadata = "__metadata__";

const Value& field(const Value& description, std::string_view name, Value::Kind kind, std::string_view key) {
  const Value* value = description.is_dict() ? description.find(name) : nullptr;
  if (value == nullptr || value->kind() != kind) fail_damaged(format("its header gives '{}' no {}", key, name));
  return *value;
}

// `save_model` stores a tied weight once, and maps each name that it dropped to the one that it kept.
void restore_ties(const Value& metadata, NameIndex& positions, Entries& tensors) {
  for (const auto& [dropped, kept] : metadata.entries()) {
    if (dropped == "format" || !kept.is_string() || positions.has(dropped)) continue;
    const size_t position = positions.find(kept.to_string());
    if (position != NameIndex::kAbsent) tensors.emplace_back(std::string(dropped), Value(tensors[position].second));
  }
}

}  // namespace

Value read_safetensors(const Ref<File>& file) {
  const Region text = Region::of(file, kLengthBytes, static_cast<int64_t>(file->read_integer(0, kLengthBytes)));
  const Value header = parse_json(text.read_text(), "its safetensors header");
  const int64_t data_start = text.offset + text.size;

  Entries tensors;
  NameIndex positions;
  int64_t unclaimed = file->size() - data_start;
  for (const auto& [key, description] : header.entries()) {
    if (key == kMetadata) continue;
    const Dims range = field(description, "data_offsets", Value::Kind::kList, key).to_dims();
    check_intact(range.size() == 2 && range[0] >= 0 && range[0] <= range[1] && range[0] <= INT64_MAX - data_start,
                 "its header has data_offsets that are not a range");
    check_intact(!positions.has(key), "its header names a tensor twice");
    Region region = Region::of(file, data_start + range[0], range[1] - range[0]);
    unclaimed -= region.size;

    const std::string_view dtype = field(description, "dtype", Value::Kind::kString, key).to_string();
    const Dims shape = field(description, "shape", Value::Kind::kList, key).to_dims();
    const std::optional<Encoding> encoding = Encoding::find(Naming::kSafetensors, dtype);
    positions.set(key, tensors.size());
    tensors.emplace_back(std::string(key), encoding ? Value(lazy_tensor(std::move(region), *encoding, shape))
                                                    : unsupported(format("dtype {}", dtype)));
  }
  check_intact(unclaimed >= 0, "its tensors overlap");

  if (const Value* metadata = header.find(kMetadata); metadata != nullptr && metadata->is_dict()) {
    restore_ties(*metadata, positions, tensors);
  }
  return Value(std::move(tensors));
}

SafetensorsWriter::SafetensorsWriter(const Value& dict) {
  const Entries& entries = dict.entries();
  for (const auto& [key, value] : entries) {
    if (!value.is_tensor()) {
      fail<ErrorKind::kType>("safetensors holds a flat dict of tensors, but '{}' is {}", key, value.describe());
    }
    TORCHLET_CHECK(key != kMetadata, "safetensors reserves the key '{}'", key);
  }

  // With the widest elements first, every tensor is aligned and there are no gaps, which the format forbids.
  Values offsets(entries.size());
  for (const int width : {8, 4, 1}) {
    for (size_t at = 0; at < entries.size(); ++at) {
      const Tensor tensor = entries[at].second.to_tensor();
      if (element_size(tensor.dtype()) != width) continue;
      Buffer::check_size(tensor.numel() * width);
      offsets[at] = data_size_;
      data_size_ += tensor.nbytes();
      tensors_.push_back(tensor);
    }
  }

  std::string json = R"({"__metadata__":{"format":"pt"})";
  for (size_t at = 0; at < entries.size(); ++at) {
    const Tensor tensor = entries[at].second.to_tensor();
    const int64_t start = offsets[at].to_int();
    json +=
        format(R"(,{}:{"dtype":"{}","shape":{},"data_offsets":[{},{}]})", quote_json(entries[at].first),
               Encoding::name_of(Naming::kSafetensors, tensor.dtype()), tensor.shape(), start, start + tensor.nbytes());
  }
  json += '}';
  while (json.size() % kLengthBytes != 0) json += ' ';

  const uint64_t length = json.size();
  header_.assign(reinterpret_cast<const char*>(&length), kLengthBytes);
  header_ += json;
}

void SafetensorsWriter::write(const std::function<void(int64_t, std::span<const std::byte>)>& put) const {
  put(0, std::as_bytes(std::span(header_)));
  int64_t offset = header_.size();
  for (const Tensor& tensor : tensors_) {
    if (tensor.numel() == 0) continue;
    Ref<Shared> owner;
    put(offset, {ops::detail::row_major(tensor, tensor.dtype(), owner), tensor.nbytes()});
    offset += tensor.nbytes();
  }
}

}  // namespace torchlet::io
