// minizip reads the directory. The entries are read by `RegionReader`, which needs no buffer in between.
#include "io/zip.h"

#include <unzip.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <new>

#include "io/limits.h"
#include "tensor/error.h"

// minizip's default, which `cmake/formats.cmake` renames so that stdio is not linked. It is never used.
extern "C" void fill_no_filefunc(zlib_filefunc64_def* /*functions*/) {}

namespace torchlet::io {
namespace {

// What minizip sees as an open file.
struct Cursor {
  File& file;
  uint64_t position = 0;
};

Cursor& cursor_of(voidpf opaque) { return *static_cast<Cursor*>(opaque); }

uLong read_bytes(voidpf opaque, voidpf /*stream*/, void* destination, uLong wanted) {
  auto& [file, position] = cursor_of(opaque);
  if (position >= file.size()) return 0;
  const uLong count = std::min<uint64_t>(wanted, file.size() - position);
  try {
    file.read(position, destination, count);
  } catch (...) {
    return 0;  // An exception must not pass through C.
  }
  position += count;
  return count;
}

long seek(voidpf opaque, voidpf /*stream*/, ZPOS64_T offset, int origin) {
  auto& [file, position] = cursor_of(opaque);
  if (origin != ZLIB_FILEFUNC_SEEK_CUR) position = origin == ZLIB_FILEFUNC_SEEK_END ? file.size() : 0;
  position += offset;
  return 0;
}

// minizip reports an allocation that failed as it does a damaged file, so only `errno` tells them apart.
void check_had_memory() {
  if (errno == ENOMEM) throw std::bad_alloc();
}

unzFile open_directory(Cursor& cursor) {
  zlib_filefunc64_def functions = {
      .zopen64_file = [](voidpf opaque, const void*, int) { return opaque; },
      .zread_file = read_bytes,
      .ztell64_file = [](voidpf opaque, voidpf) -> ZPOS64_T { return cursor_of(opaque).position; },
      .zseek64_file = seek,
      .zclose_file = [](voidpf, voidpf) { return 0; },
      .zerror_file = [](voidpf, voidpf) { return 1; },
      .opaque = &cursor,
  };
  errno = 0;
  return unzOpen2_64("", &functions);
}

Region current_entry(unzFile directory, const Ref<File>& file) {
  constexpr unsigned kEncryptedFlag = 1;
  constexpr int64_t kBestDeflateRatio = 1032;

  unz_file_info64 info;
  std::array<char, 4096> path;
  const int status = unzGetCurrentFileInfo64(directory, &info, path.data(), path.size(), nullptr, 0, nullptr, 0);
  check_intact(status == UNZ_OK && info.size_filename < path.size(), "its ZIP directory cannot be read");
  std::string name(path.data(), info.size_filename);
  std::ranges::replace(name, '\\', '/');  // As some Windows tools write it.

  const bool is_deflated = info.compression_method == Z_DEFLATED;
  TORCHLET_CHECK((info.flag & kEncryptedFlag) == 0 && (is_deflated || info.compression_method == 0),
                 "'{}' is encrypted, or compressed by a method other than deflate: unpack it and zip it plainly", name);
  errno = 0;
  if (unzOpenCurrentFile2(directory, nullptr, nullptr, /*raw=*/1) != UNZ_OK) {
    check_had_memory();
    fail_damaged(format("the header of '{}' does not match the ZIP directory", name));
  }

  Region entry = Region::of(file, unzGetCurrentFileZStreamPos64(directory), info.compressed_size);
  if (is_deflated ? info.uncompressed_size > entry.size * kBestDeflateRatio : info.uncompressed_size != entry.size) {
    fail_damaged(format("the {} bytes of '{}' cannot hold the size that it claims", entry.size, name));
  }
  if (is_deflated) entry.deflated_size = std::exchange(entry.size, info.uncompressed_size);
  entry.crc = info.crc;
  entry.name = std::move(name);
  return entry;
}

}  // namespace

Zip::Zip(const Ref<File>& file) {
  Cursor cursor{*file};
  const std::unique_ptr<void, int (*)(unzFile)> directory(open_directory(cursor), unzClose);
  check_had_memory();
  TORCHLET_CHECK(directory,
                 "the file is incomplete (truncated): it is a ZIP archive whose {} bytes end with no directory",
                 file->size());

  unz_global_info64 archive;
  unzGetGlobalInfo64(directory.get(), &archive);
  check_limit(archive.number_entry, kMostZipEntries, "entries in an archive");

  int64_t stored_bytes = 0;
  int64_t inflated_bytes = 0;
  for (size_t position = 0; position < archive.number_entry; ++position) {
    check_intact(position == 0 || unzGoToNextFile(directory.get()) == UNZ_OK, "its ZIP directory cannot be read");
    const Region& entry = entries_.emplace_back(current_entry(directory.get(), file));
    positions_.set(entry.name, position);

    stored_bytes += entry.deflated_size > 0 ? entry.deflated_size : entry.size;
    inflated_bytes += entry.deflated_size > 0 ? entry.size : 0;
    check_intact(stored_bytes <= file->size(), "its ZIP entries overlap");
    check_limit(inflated_bytes, kMostInflatedBytes, "decompressed bytes");
  }
}

const Region* Zip::find(std::string_view path) const {
  const size_t position = positions_.find(path);
  return position != NameIndex::kAbsent ? &entries_[position] : nullptr;
}

const Region& Zip::at(std::string_view path) const {
  const Region* entry = find(path);
  TORCHLET_CHECK(entry != nullptr, "the file is incomplete: its archive has no '{}'", path);
  return *entry;
}

const Region* Zip::find_in_any_folder(std::string_view name) const {
  const Region* nearest = nullptr;
  for (const Region& entry : entries_) {
    const std::string_view path = entry.name;
    if (path.substr(path.rfind('/') + 1) != name) continue;
    if (nearest == nullptr || path.size() < nearest->name.size()) nearest = &entry;
  }
  return nearest;
}

}  // namespace torchlet::io
