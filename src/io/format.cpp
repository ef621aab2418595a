#include "io/format.h"

#include <algorithm>
#include <array>

#include "io/numpy.h"
#include "tensor/error.h"

namespace torchlet::io {
namespace {

using namespace std::string_view_literals;

struct Impostor {
  size_t offset;
  const char* magic;
  const char* explanation;
};

constexpr auto kImpostors = std::to_array<Impostor>({
    {0, "version https://git-lfs", "a Git LFS pointer, not the weights: fetch the real file, as with `git lfs pull`"},
    {0, "\x1f\x8b", "a gzip file: decompress it, or have the server send it with Content-Encoding"},
    {0, "GGUF", "a GGUF file: load the PyTorch or safetensors file that it was made from"},
    {0, "\x89HDF", "an HDF5 file, as Keras saves, and not PyTorch's"},
    {4, "TFL3", "a TensorFlow Lite model, and not PyTorch's"},
});

bool has_at(std::string_view bytes, size_t offset, std::string_view magic) {
  return offset <= bytes.size() && bytes.substr(offset).starts_with(magic);
}

// A protocol buffer that starts with a small ir_version and then another of ModelProto's fields.
bool is_onnx(std::string_view bytes) {
  constexpr uint8_t kHighestVersion = 32;
  return bytes.size() > 2 && bytes[0] == '\x08' && static_cast<uint8_t>(bytes[1]) <= kHighestVersion &&
         "\x12\x1a\x22\x28\x32\x3a\x42"sv.find(bytes[2]) != std::string_view::npos;
}

[[noreturn]] void refuse(std::string_view bytes, std::string_view text) {
  for (const auto& [offset, magic, explanation] : kImpostors) {
    TORCHLET_CHECK(!has_at(bytes, offset, magic), "this is {}", explanation);
  }
  TORCHLET_CHECK(!text.starts_with('<'), "this is an HTML or XML page, not weights: check the URL");
  TORCHLET_CHECK(!is_onnx(bytes),
                 "this is an ONNX model, which Torchlet does not run: load the file that PyTorch saved");
  TORCHLET_CHECK(bytes.size() > sizeof(int64_t), "the file is {}: it has {} bytes",
                 bytes.empty() ? "empty" : "incomplete", bytes.size());

  constexpr size_t kBytesShown = 40;
  std::string start(bytes.substr(0, kBytesShown));
  std::ranges::replace_if(start, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  fail("this is not a torch.save, TorchScript, safetensors or NumPy file; it starts with '{}'", start);
}

}  // namespace

Format detect_format(File& file) {
  constexpr int64_t kBytesNeeded = 512;
  constexpr size_t kTarMagicOffset = 257;
  const std::string start = file.read_text(0, std::min(file.size(), kBytesNeeded));
  const std::string_view bytes = start;

  // This comes first, since the low bytes of a header's length can look like any other format's magic.
  if (has_at(bytes, 4, "\0\0\0\0{"sv)) return Format::kSafetensors;
  if (bytes.starts_with("PK")) return Format::kZip;
  if (has_at(bytes, kTarMagicOffset, "ustar")) return Format::kTar;
  if (bytes.starts_with(kNpyMagic)) return Format::kNpy;
  if (bytes.size() > 1 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5) return Format::kPickle;

  const std::string_view text = bytes.substr(std::min(bytes.find_first_not_of(" \t\r\n\xef\xbb\xbf"), bytes.size()));
  if (text.starts_with('{')) return Format::kJson;
  if (has_at(bytes, 8, "{\"")) return Format::kSafetensors;  // With a length that the reader will refuse.
  refuse(bytes, text);
}

}  // namespace torchlet::io
