#include "io/file.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>

#include "tensor/error.h"

namespace torchlet::io {
namespace {

class MemoryFile final : public File {
 public:
  explicit MemoryFile(std::span<const std::byte> bytes) : File(bytes.size()), data_(bytes.data()) {}
  explicit MemoryFile(std::string bytes) : File(bytes.size()), owned_(std::move(bytes)), data_(owned_.data()) {}

 private:
  bool copy(int64_t offset, void* destination, size_t count) override {
    std::memcpy(destination, static_cast<const std::byte*>(data_) + offset, count);
    return true;
  }

  std::string owned_;
  const void* data_;
};

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

class DiskFile final : public File {
 public:
  DiskFile(Stream stream, int64_t size) : File(size), stream_(std::move(stream)) {}

 private:
  bool copy(int64_t offset, void* destination, size_t count) override {
    return fseeko(stream_.get(), offset, SEEK_SET) == 0 && std::fread(destination, 1, count, stream_.get()) == count;
  }

  Stream stream_;
};

}  // namespace

Ref<File> File::borrowing(std::span<const std::byte> bytes) { return make_ref<MemoryFile>(bytes); }

Ref<File> File::owning(std::string bytes) { return make_ref<MemoryFile>(std::move(bytes)); }

Ref<File> File::at_path(const std::string& path) {
  Stream stream(std::fopen(path.c_str(), "rb"), std::fclose);
  TORCHLET_CHECK(stream && fseeko(stream.get(), 0, SEEK_END) == 0, "could not open {}", path);
  const int64_t size = ftello(stream.get());
  return make_ref<DiskFile>(std::move(stream), size);
}

void File::check_range(int64_t offset, int64_t count) const {
  TORCHLET_CHECK(offset >= 0 && count >= 0 && count <= size_ - offset,
                 "the file is incomplete (truncated) or damaged: it has {} bytes, but describes {} from byte {} on",
                 size_, count, offset);
}

void File::copy_or_fail(int64_t offset, void* destination, size_t count) {
  TORCHLET_CHECK(copy(offset, destination, count), "could not read {} bytes at byte {} of the file", count, offset);
}

void File::read(int64_t offset, void* destination, size_t count) {
  check_range(offset, count);
  if (count == 0) return;
  if (count > window_.size()) {
    copy_or_fail(offset, destination, count);
    return;
  }

  if (offset < window_start_ || offset + count > window_end_) {
    const int64_t end = std::min<int64_t>(offset + window_.size(), size_);
    window_end_ = 0;
    copy_or_fail(offset, window_.data(), end - offset);
    window_start_ = offset;
    window_end_ = end;
  }
  std::memcpy(destination, window_.data() + (offset - window_start_), count);
}

std::string File::read_text(int64_t offset, int64_t count) {
  check_range(offset, count);
  Buffer::check_size(count);
  std::string text(count, '\0');
  read(offset, text.data(), text.size());
  return text;
}

uint64_t File::read_integer(int64_t offset, size_t count) {
  uint64_t value = 0;
  read(offset, &value, count);
  return value;
}

void fail_damaged(std::string_view reason) { fail("the file is damaged: {}", reason); }

void check_intact(bool condition, const char* reason) {
  if (!condition) fail_damaged(reason);
}

}  // namespace torchlet::io
