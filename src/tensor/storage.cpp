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
  total_bytes += static_cast<double>(size_);
}

Storage::~Storage() { total_bytes -= static_cast<double>(size_); }

void Storage::set_source(Ref<Source> source) {
  source_ = std::move(source);
  buffer_ = Buffer();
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
  if (derived_) [[unlikely]]
    derived_ = {};
}

const double& Storage::live_bytes() { return total_bytes; }

void Storage::fill_from_source() {
  Buffer filled(size_);
  source_->fill(filled.data(), size_);
  buffer_ = std::move(filled);
  source_ = {};
}

}  // namespace torchlet
