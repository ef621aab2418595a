#include "tensor/dtype.h"

#include <array>

#include "tensor/text.h"

namespace torchlet {
namespace {

constexpr std::array<std::string_view, kDTypeCount> kNames = {"bool",  "uint8",   "int8",     "int32",
                                                              "int64", "float32", "complex64"};

}  // namespace

std::string_view dtype_name(DType dtype) { return kNames[static_cast<int>(dtype)]; }

std::optional<DType> find_dtype(std::string_view name) {
  for (int index = 0; index < kDTypeCount; ++index) {
    if (kNames[index] == name) return static_cast<DType>(index);
  }
  return std::nullopt;
}

std::string dtype_names() {
  std::string names;
  for (const std::string_view name : kNames) append_item(names, format("'{}'", name));
  return names;
}

void append_text(std::string& text, DType dtype) { text += dtype_name(dtype); }

}  // namespace torchlet
