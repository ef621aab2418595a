// What a file of ops needs. An op is a function in `torchlet::ops` with one or more markers above it:
//
//   /// The sentence that TypeScript shows on hover.
//   TORCHLET_OP("relu(Tensor self) -> Tensor", torch, method, method_)
//   TORCHLET_OP("relu(Tensor input:self, bool inplace=False) -> Tensor", functional)
//   Tensor relu(const Tensor& self) { ... }
//
// `scripts/generate` reads the markers and writes the file's header (`ops/NAME.gen.h`), the op table, the public C++
// functions and the TypeScript wrappers. `CONTRIBUTING.md` has the schema language.
#pragma once

#include <optional>
#include <string_view>
#include <tuple>

#include "ops/packed_sequence.h"
#include "tensor/value.h"

#define TORCHLET_OP(...)
/// Names a piece of schema, which the markers in the same file then use as `$NAME`.
#define TORCHLET_FRAGMENT(...)

namespace torchlet {

/// A tensor, or a number in its place.
struct Operand {
  Operand(Tensor tensor) : tensor(std::move(tensor)) {}
  Operand(Scalar number) : number(number) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  Operand(T number) : number(number) {}

  /// Undefined for a number.
  Tensor tensor;
  Scalar number;
};
TORCHLET_FROM_VALUE(Operand, value.is_tensor() ? Operand(value.to_tensor()) : Operand(value.to_scalar()));

using TensorPair = std::tuple<Tensor, Tensor>;
template <>
struct FromValue<TensorPair> {
  static TensorPair read(const Value& value) {
    const std::span<const Value> items = value.items();
    if (items.size() != 2) fail<ErrorKind::kType>("expected a pair of tensors, got {}", value.describe());
    return {items[0].to_tensor(), items[1].to_tensor()};
  }
};

using TensorTriple = std::tuple<Tensor, Tensor, Tensor>;

}  // namespace torchlet
