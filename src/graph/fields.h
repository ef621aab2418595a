// Reading the JSON of a .pt2 file.
#pragma once

#include "io/elements.h"
#include "tensor/value.h"

namespace torchlet::graph {

/// An object's field. Throws if it is missing.
const Value& field(const Value& object, std::string_view name);

/// The file writes a union as an object with one field.
const std::pair<std::string, Value>& variant_of(const Value& object);

/// A float, which is a string if JSON has no way to write it.
double read_float(const Value& number);

/// The element type with this number in the file's `ScalarType`.
io::Encoding read_encoding(const Value& scalar_type);

}  // namespace torchlet::graph
