// The archive has `storages`, `tensors` and `pickle`, each of which refers to the one before by integer keys.
#include "io/torch_tar.h"

#include <cstdlib>

#include "io/limits.h"
#include "io/python_objects.h"

namespace torchlet::io {
namespace {

// Where an entry's contents start.
int64_t find_entry(File& file, std::string_view name) {
  constexpr int64_t kBlockBytes = 512;
  constexpr size_t kSizeField = 124;
  for (int64_t position = 0;;) {
    const std::string header = file.read_text(position, kBlockBytes);
    TORCHLET_CHECK(header[0] != '\0', "this is a tar archive, and not a checkpoint itself: unpack it");
    position += kBlockBytes;
    if (name == header.data()) return position;

    const int64_t size = std::strtoll(header.data() + kSizeField, nullptr, 8);
    file.check_range(position, size);
    position += (size + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
  }
}

class TarContext final : public PickleContext {
 public:
  explicit TarContext(Ref<File> file) : file_(std::move(file)) {
    read_storages();
    read_tensors();
  }

  Value persistent(std::string_view key) override {
    return positions_.has(key) ? tensors_[positions_.find(key)] : PickleContext::persistent(key);
  }

 private:
  void read_storages() {
    position_ = find_entry(*file_, "storages");
    for (int64_t left = read_count(); left > 0; --left) {
      const Pickle description(*file_, position_);
      const std::optional<Encoding> encoding = storage_encoding(description.root().item(2));
      check_intact(encoding.has_value(), "one of its storages has an unknown class");
      const Dims shape = read_integers(1);
      const Region region = Region::of(file_, position_, encoding->bytes_for(shape));
      position_ += region.size;
      add(description.root(), lazy_tensor(region, *encoding, shape));
    }

    const Pickle parts(*file_, position_);
    for (const Pickled* part : parts.root().items) {
      add_view(*part, {part->item(3).value.to_int()}, {1}, part->item(2).value.to_int());
    }
  }

  void read_tensors() {
    position_ = find_entry(*file_, "tensors");
    for (int64_t left = read_count(); left > 0; --left) {
      const Pickle description(*file_, position_);
      const auto rank = static_cast<int32_t>(read_integers(1)[0]);
      const Dims shape = read_integers(rank);
      const Dims strides = read_integers(rank);
      add_view(description.root(), shape, strides, read_integers(1)[0]);
    }
  }

  int64_t read_count() {
    const int64_t count = Pickle(*file_, position_).root().value.to_int();
    check_limit(count, kMostValues, "values");
    return count;
  }

  Dims read_integers(int count) {
    Dims integers;
    for (; count > 0; --count, position_ += sizeof(int64_t)) {
      integers.push_back(static_cast<int64_t>(file_->read_integer(position_, sizeof(int64_t))));
    }
    return integers;
  }

  // A description starts with its own key, and a view's goes on with its storage's.
  void add(const Pickled& description, const Tensor& tensor) {
    positions_.set(description.item(0).key(), tensors_.size());
    tensors_.push_back(tensor);
  }

  void add_view(const Pickled& description, const Dims& shape, const Dims& strides, int64_t offset) {
    add(description, view_of(persistent(description.item(1).key()).to_tensor(), shape, strides, offset));
  }

  Ref<File> file_;
  int64_t position_ = 0;
  /// The storages, as tensors of one dimension, and the tensors.
  Tensors tensors_;
  NameIndex positions_;
};

}  // namespace

Value read_torch_tar(const Ref<File>& file) {
  TarContext context(file);
  int64_t position = find_entry(*file, "pickle");
  return to_value(Pickle(*file, position), context);
}

}  // namespace torchlet::io
