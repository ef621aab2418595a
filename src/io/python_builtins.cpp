#include "io/python_builtins.h"

namespace torchlet::io {
namespace {

using Kind = Pickled::Kind;

// Each code point is one byte, and those above 127 take two in UTF-8.
std::string to_latin1(std::string_view text) {
  std::string bytes;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto first = static_cast<uint8_t>(text[at]);
    const bool is_pair = first >= 0x80 && at + 1 < text.size();
    bytes += static_cast<char>(is_pair ? (first << 6U) | (text[++at] & 0x3f) : first);
  }
  return bytes;
}

}  // namespace

const Pickled* contents_of(const Pickled& object) {
  return object.kind == Kind::kCall && !object.arguments->items.empty() ? &object.argument(0) : &object;
}

Vector<Pickled*> entries_of(const Pickled* dict) {
  if (dict == nullptr) return {};
  Vector<Pickled*> entries = dict->entries;
  if (dict->name() != "collections.OrderedDict") return entries;
  for (const Pickled* pair : contents_of(*dict)->items) {
    entries.push_back(&pair->item(0));
    entries.push_back(&pair->item(1));
  }
  return entries;
}

std::optional<std::string> bytes_of(const Pickled& object) {
  const Pickled& bytes = object.name().ends_with(".bytearray") ? *contents_of(object) : object;
  if (bytes.value.is_string()) return std::string(bytes.value.to_string());
  if (bytes.kind != Kind::kCall) return std::nullopt;
  if (bytes.name() == "_codecs.encode") return to_latin1(bytes.argument(0).value.to_string());
  if (bytes.name() == "__builtin__.bytes" || bytes.name().ends_with(".bytearray")) return "";
  return std::nullopt;
}

Dims dims_of(const Pickled& object) {
  Dims dims;
  for (const Pickled* size : contents_of(object)->items) dims.push_back(size->value.to_int());
  return dims;
}

}  // namespace torchlet::io
