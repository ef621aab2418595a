#include "io/region.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "io/checksum.h"
#include "io/limits.h"
#include "tensor/error.h"

namespace torchlet::io {

Region Region::of(Ref<File> file, int64_t offset, int64_t size) {
  file->check_range(offset, size);
  return {.file = std::move(file), .offset = offset, .size = size};
}

std::string Region::read_text() const { return RegionReader(*this).read_text(size); }

RegionReader::RegionReader(const Region& region) : region_(region) {
  if (region.deflated_size == 0) return;
  constexpr int64_t kInputBytes = 32 << 10;
  deflated_ = Buffer(std::min(region.deflated_size, kInputBytes));
  inflater_ = std::make_unique<z_stream>();
  if (inflateInit2(inflater_.get(), -MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

RegionReader::~RegionReader() {
  if (inflater_) inflateEnd(inflater_.get());
}

void RegionReader::check_has(int64_t count) const {
  TORCHLET_CHECK(count >= 0 && count <= region_.size - position_,
                 "the file is incomplete (truncated) or damaged: it describes {} bytes where {} are left", count,
                 region_.size - position_);
}

void RegionReader::inflate_into(std::byte* destination, size_t count) {
  z_stream& stream = *inflater_;
  stream.next_out = reinterpret_cast<Bytef*>(destination);
  stream.avail_out = count;
  while (stream.avail_out > 0) {
    if (stream.avail_in == 0) {
      stream.next_in = deflated_.data<Bytef>();
      stream.avail_in = std::min<int64_t>(deflated_.size(), region_.deflated_size - deflated_position_);
      region_.file->read(region_.offset + deflated_position_, stream.next_in, stream.avail_in);
      deflated_position_ += stream.avail_in;
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && (status != Z_STREAM_END || stream.avail_out > 0)) {
      fail_damaged(format("'{}' cannot be decompressed", region_.name));
    }
  }
}

void RegionReader::read(void* destination, size_t count) {
  check_has(count);
  const size_t most = region_.crc != 0 ? kBlockBytes : count;
  for (std::span rest(static_cast<std::byte*>(destination), count); !rest.empty();) {
    const std::span block = rest.first(std::min(rest.size(), most));
    if (inflater_) {
      inflate_into(block.data(), block.size());
    } else {
      region_.file->read(region_.offset + position_, block.data(), block.size());
    }
    if (region_.crc != 0) crc_ = update_crc32(crc_, block);
    position_ += block.size();
    rest = rest.subspan(block.size());
  }
  if (position_ == region_.size && crc_ != region_.crc) {
    fail_damaged(format("'{}' fails its CRC check, so its bytes are corrupt", region_.name));
  }
}

std::string RegionReader::read_text(int64_t count) {
  check_has(count);
  check_limit(count, kMostTextBytes, "bytes in a pickle or a header");
  std::string text(count, '\0');
  read(text.data(), text.size());
  return text;
}

void RegionReader::skip(int64_t count) {
  if (count == 0) return;
  const Buffer block(std::min<int64_t>(count, kBlockBytes));
  for (; count > 0; count -= block.size()) read(block.data(), std::min<int64_t>(count, block.size()));
}

}  // namespace torchlet::io
