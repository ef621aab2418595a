#include "tensor/storage.h"

namespace torchlet {
namespace {

uint64_t last_version = 0;
double total_bytes = 0;

}  // namespace

Storage::Storage(int64_t size) : size_(static_cast<size_t>(size)), buffer_(size), version_(++last_version) {
  total_bytes += static_cast<double>(size_);
}

Storage::Storage(int64_t size, Ref<Source> source)
    : size_(static_cast<size_t>(size)), source_(std::move(source)), version_(++last_version) {
  Buffer::check_size(size);
  count(1);
}

Storage::~Storage() { count(-1); }

void Storage::count(double sign) const {
  const bool is_compact = source_ && source_->compact_size > 0;
  total_bytes += sign * (is_compact ? source_->compact_size + buffer_.size() : size_);
}

void Storage::set_source(Ref<Source> source) {
  count(-1);
  source_ = std::move(source);
  buffer_ = Buffer();
  count(1);
  mark_written();
}

void Storage::swap_contents(Storage& other) {
  std::swap(buffer_, other.buffer_);
  std::swap(source_, other.source_);
  mark_written();
  other.mark_written();
}

void Storage::mark_written() {
  version_ = ++last_version;
  if (source_ && buffer_.data() != nullptr) [[unlikely]] {
    total_bytes -= source_->compact_size;
    source_ = {};
  }
  if (derived_) [[unlikely]]
    derived_ = {};
}

const double& Storage::live_bytes() { return total_bytes; }

void Storage::fill_from_source() {
  if (buffer_.data() != nullptr) return;
  Buffer filled(size_);
  source_->fill(filled.data(), size_);
  count(-1);
  buffer_ = std::move(filled);
  if (source_->compact_size == 0) source_ = {};
  count(1);
}

}  // namespace torchlet
