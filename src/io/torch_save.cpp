#include "io/torch_save.h"

#include <algorithm>
#include <cmath>

#include "io/python_objects.h"

namespace torchlet::io {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// The lines of a TorchScript class that list its parameters and buffers, or nothing if it lacks them.
std::string_view state_declarations(std::string_view code, std::string_view class_name) {
  const size_t start = code.find(format("class {}(", class_name));
  if (start == kNowhere) return {};
  const std::string_view body = code.substr(start, code.find("\nclass ", start) - start);
  const size_t buffers = body.find("__buffers__ = [");
  return buffers != kNowhere ? body.substr(0, body.find('\n', buffers)) : std::string_view();
}

class ArchiveContext final : public PickleContext {
 public:
  ArchiveContext(const Zip& archive, std::string_view folder) : archive_(archive), folder_(folder) {
    const Region* byte_order = find("byteorder");
    is_big_endian_ = byte_order != nullptr && byte_order->read_text() == "big";
  }

  const Region* find(std::string_view path) const { return archive_.find(format("{}{}", folder_, path)); }

  // The pickle does not tell a parameter or buffer from any other tensor; only the class's source text does.
  bool is_state(std::string_view class_name, std::string_view attribute) override {
    if (!classes_.has(class_name)) read_class(class_name);
    return !classes_.has(format("{} declared", class_name)) || classes_.has(format("{}:{}", class_name, attribute));
  }

 private:
  Region storage_bytes(std::string_view key) override { return archive_.at(format("{}data/{}", folder_, key)); }

  void read_class(std::string_view class_name) {
    classes_.set(class_name, 0);
    const size_t dot = class_name.rfind('.');
    std::string path(class_name.substr(0, dot));
    std::ranges::replace(path, '.', '/');
    const Region* source = find(format("code/{}.py", path));
    if (source == nullptr) return;

    const std::string code = source->read_text();
    const std::string_view lines = state_declarations(code, class_name.substr(dot + 1));
    if (!lines.empty()) classes_.set(format("{} declared", class_name), 0);
    for (size_t open = lines.find('"'); open != kNowhere;) {
      const size_t close = lines.find('"', open + 1);
      if (close == kNowhere) break;
      classes_.set(format("{}:{}", class_name, lines.substr(open + 1, close - open - 1)), 0);
      open = lines.find('"', close + 1);
    }
  }

  const Zip& archive_;
  std::string_view folder_;
  /// Each class that has been read, "CLASS declared" if it lists its state, and "CLASS:NAME" for each name listed.
  NameIndex classes_;
};

// The old format is five pickles: a magic number, a version, facts about the machine, the object, and its storages'
// keys. The storages follow in that order, each after a count of its elements.
class LegacyContext final : public PickleContext {
 public:
  void locate_storages(const Ref<File>& file, int64_t position, const Pickle& pickle) {
    NameIndex element_sizes;
    for (const Ref<Pickled>& object : pickle.objects()) {
      if (object->kind != Pickled::Kind::kPersistent || object->argument(0).value != Value("storage")) continue;
      const std::optional<Encoding> encoding = storage_encoding(object->argument(1));
      const size_t quantized_size = object->argument(1).name().ends_with("QInt32Storage") ? 4 : 1;
      element_sizes.set(object->argument(2).key(), encoding ? encoding->size : quantized_size);
    }

    const Pickle keys(*file, position);
    for (const Pickled* listed : keys.root().items) {
      const std::string key = listed->key();
      check_intact(element_sizes.has(key), "it lists a storage that nothing uses");
      const auto count = static_cast<int64_t>(file->read_integer(position, sizeof(int64_t)));
      position += sizeof(count);
      file->check_range(position, count);

      positions_.set(key, regions_.size());
      position += regions_.emplace_back(Region::of(file, position, count * element_sizes.find(key))).size;
    }
  }

 private:
  Region storage_bytes(std::string_view key) override {
    return positions_.has(key) ? regions_[positions_.find(key)] : PickleContext::storage_bytes(key);
  }

  Vector<Region> regions_;
  NameIndex positions_;
};

bool is_magic_number(const Pickled& object) {
  constexpr double kMagicNumber = 0x1950a86a20f9469cfc6cp0;
  return object.value.is_scalar() && std::abs((object.value.to_double() / kMagicNumber) - 1) < 1e-15;
}

Value read_legacy(const Ref<File>& file, int64_t position, bool is_storage) {
  const Pickle version(*file, position);
  const Pickle machine(*file, position);
  const Pickle pickle(*file, position);
  // This also keeps such files from nesting without end.
  const Pickled& root = pickle.root();
  check_intact(!is_storage || (root.kind == Pickled::Kind::kPersistent && root.argument(0).value == Value("storage")),
               "a pickled storage holds something else");

  LegacyContext context;
  context.locate_storages(file, position, pickle);
  return to_value(pickle, context);
}

}  // namespace

Value read_torch_archive(const Zip& archive, const Region& pickle) {
  ArchiveContext context(archive, std::string_view(pickle.name).substr(0, pickle.name.rfind('/') + 1));
  int64_t position = 0;
  Value saved = to_value(Pickle(*File::owning(pickle.read_text()), position), context);

  const bool is_frozen = saved.is_dict() && saved.entries().empty() && context.find("constants/0") != nullptr;
  TORCHLET_CHECK(!is_frozen,
                 "this is a frozen TorchScript module, whose state dict is empty because its weights became nameless "
                 "constants: save it before torch.jit.freeze or optimize_for_inference");
  return saved;
}

Value read_pickle_file(const Ref<File>& file) {
  int64_t position = 0;
  const Pickle first(*file, position);
  if (is_magic_number(first.root())) return read_legacy(file, position, false);
  PickleContext no_storages;
  return to_value(first, no_storages);
}

Value read_pickled_storage(const Ref<File>& file) {
  int64_t position = 0;
  const Pickle magic_number(*file, position);
  return read_legacy(file, position, true);
}

}  // namespace torchlet::io
