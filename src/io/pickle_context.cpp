#include "io/pickle_context.h"

namespace torchlet::io {

Ref<Storage> PickleContext::storage(std::string_view key, Encoding encoding) {
  const std::string name = format("{} {} {} {}", key, encoding.dtype, static_cast<int>(encoding.kind), encoding.size);
  if (!positions_.has(name)) {
    encoding.is_big_endian = is_big_endian_;
    storages_.push_back(lazy_storage(storage_bytes(key), encoding));
    positions_.set(name, storages_.size() - 1);
  }
  return storages_[positions_.find(name)];
}

Value PickleContext::persistent(std::string_view key) {
  fail_damaged(format("it refers to '{}', which it lacks", key));
}

Region PickleContext::storage_bytes(std::string_view key) { fail_damaged(format("it lacks the storage '{}'", key)); }

Tensor view_of(const Tensor& elements, const Dims& shape, const Dims& strides, int64_t offset) {
  check_intact(offset >= 0 && offset <= INT64_MAX - elements.offset(), "one of its tensors starts outside its storage");
  return Tensor::over(Ref<Storage>(&elements.storage()), elements.dtype(), shape, strides, elements.offset() + offset);
}

std::optional<Encoding> storage_encoding(const Pickled& storage_class) {
  const std::string_view name = storage_class.bare_name();
  return Encoding::find(Naming::kStorageClass, name.ends_with("UntypedStorage") ? "ByteStorage" : name);
}

}  // namespace torchlet::io
