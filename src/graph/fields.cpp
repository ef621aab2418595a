#include "graph/fields.h"

#include <array>
#include <cmath>

#include "io/file.h"

namespace torchlet::graph {

const Value& field(const Value& object, std::string_view name) {
  const Value* found = object.is_dict() ? object.find(name) : nullptr;
  if (found == nullptr) io::fail_damaged(format("the program has no field '{}' where one belongs", name));
  return *found;
}

const std::pair<std::string, Value>& variant_of(const Value& object) {
  io::check_intact(object.is_dict() && object.entries().size() == 1, "the program has a union with no single field");
  return object.entries()[0];
}

double read_float(const Value& number) {
  if (!number.is_string()) return number.to_double();
  if (number == "NaN") return NAN;
  io::check_intact(number == "Infinity" || number == "-Infinity", "the program has text in place of a number");
  return number == "Infinity" ? INFINITY : -INFINITY;
}

io::Encoding read_encoding(const Value& scalar_type) {
  static constexpr std::array<std::pair<int, const char*>, 16> kNames = {{
      {1, "uint8"},
      {2, "int8"},
      {3, "int16"},
      {4, "int32"},
      {5, "int64"},
      {6, "float16"},
      {7, "float32"},
      {8, "float64"},
      {10, "complex64"},
      {11, "complex128"},
      {12, "bool"},
      {13, "bfloat16"},
      {28, "uint16"},
      {29, "float8_e4m3fn"},
      {30, "float8_e5m2"},
      {31, "float8_e4m3fnuz"},
  }};
  std::optional<io::Encoding> encoding;
  for (const auto& [number, name] : kNames) {
    if (scalar_type == number) encoding = io::Encoding::find(io::Naming::kTorch, name);
  }
  TORCHLET_CHECK(encoding, "the program uses a dtype that Torchlet lacks, number {} in its format",
                 scalar_type.describe());
  return *encoding;
}

}  // namespace torchlet::graph
