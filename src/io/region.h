// A run of bytes in a file, which may be deflated and may have a checksum.
#pragma once

#include <memory>
#include <string>

#include "io/file.h"

struct z_stream_s;

namespace torchlet::io {

struct Region {
  Ref<File> file;
  int64_t offset = 0;
  /// Once inflated.
  int64_t size = 0;
  /// 0 if it is stored as it is.
  int64_t deflated_size = 0;
  /// 0 if there is none to check, which is also what PyTorch writes when told not to compute it.
  uint32_t crc = 0;
  /// For messages.
  std::string name;

  /// A plain range, which is checked to be inside the file.
  static Region of(Ref<File> file, int64_t offset, int64_t size);

  /// All of a pickle, JSON or the like.
  std::string read_text() const;
};

/// Reads a region from its start. The checksum is checked as the last byte is read.
class RegionReader {
 public:
  /// Small enough that a block is still in the cache when it is checked or converted.
  static constexpr size_t kBlockBytes = size_t{256} << 10;

  explicit RegionReader(const Region& region);
  RegionReader(const RegionReader&) = delete;
  RegionReader& operator=(const RegionReader&) = delete;
  ~RegionReader();

  void read(void* destination, size_t count);
  std::string read_text(int64_t count);
  void skip(int64_t count);

 private:
  void check_has(int64_t count) const;
  void inflate_into(std::byte* destination, size_t count);

  const Region& region_;
  int64_t position_ = 0;
  uint32_t crc_ = 0;

  std::unique_ptr<z_stream_s> inflater_;
  Buffer deflated_;
  int64_t deflated_position_ = 0;
};

}  // namespace torchlet::io
