#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "tensor/scalar.h"
#include "tensor/tensor.h"

namespace torchlet {

class Value;
using Values = Vector<Value>;
/// A dict's entries, in insertion order.
using Entries = Vector<std::pair<std::string, Value>>;

/// A Python value: an argument, a result, an option, or part of a checkpoint. Lists, dicts and strings are immutable,
/// so copies are cheap. Each `to_` accessor throws a `TypeError` for a value of another kind.
class Value {
 public:
  enum class Kind : uint8_t {
    kBool,
    kInt,
    kWhole,  // See `Scalar::Kind`, which the first four match.
    kFloat,
    kNone,
    kOmitted,  // JavaScript's `undefined`.
    kTensor,
    kString,
    kList,
    kPacked,  // A `PackedSequence`, as the list of its four tensors.
    kDict,
    kModule,
    kForeign,  // A JavaScript value with no counterpart, which only an error message can use.
  };

  Value() = default;
  Value(std::nullopt_t /*none*/) {}
  Value(Scalar scalar);
  template <class T>
    requires std::is_arithmetic_v<T>
  Value(T number) : Value(Scalar(number)) {}
  Value(Tensor tensor);
  Value(std::string_view text);
  Value(const char* text) : Value(std::string_view(text)) {}
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(DType dtype) : Value(dtype_name(dtype)) {}
  Value(const Dims& dims);
  Value(const Tensors& tensors);
  explicit Value(Values items, Kind kind = Kind::kList);
  explicit Value(Entries entries);
  /// For the layers above, which know what `object` is.
  Value(Kind kind, Ref<Shared> object) : kind_(kind), object_(std::move(object)) {}

  template <class T>
  Value(const std::optional<T>& optional) : Value(optional ? Value(*optional) : Value()) {}
  template <class... Items>
  Value(std::tuple<Items...> items)
      : Value(std::apply([](Items&... item) { return list({Value(std::move(item))...}); }, items)) {}

  static Value list(std::initializer_list<Value> items);
  static Value omitted() { return {Kind::kOmitted, {}}; }
  static Value foreign(std::string_view description) { return {Kind::kForeign, Value(description).object_}; }

  Kind kind() const { return kind_; }
  bool is_none() const { return kind_ == Kind::kNone; }
  bool is_scalar() const { return kind_ <= Kind::kFloat; }
  bool is_int() const { return kind_ == Kind::kInt || kind_ == Kind::kWhole; }
  bool is_tensor() const { return kind_ == Kind::kTensor; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_list() const { return kind_ == Kind::kList; }
  bool is_dict() const { return kind_ == Kind::kDict; }

  Scalar to_scalar() const;
  bool to_bool() const;
  int64_t to_int() const;
  double to_double() const;
  /// `None` gives an undefined tensor.
  Tensor to_tensor() const;
  /// Lives as long as this value.
  std::string_view to_string() const;
  DType to_dtype() const;
  /// A list of ints; one int gives a list of one, and `None` an empty one.
  Dims to_dims() const;
  Tensors to_tensors() const;
  /// The items of a list or a packed sequence.
  std::span<const Value> items() const;
  const Entries& entries() const;
  /// A dict's value for `key`, or null.
  const Value* find(std::string_view key) const;
  Shared* object() const { return object_.get(); }

  /// Numbers, strings and lists of them compare by value; the rest by identity.
  bool operator==(const Value& other) const;

  /// Python's `repr`, with lists as tuples.
  std::string repr() const;
  /// What this is in JavaScript's words, for a message: `the number 1.5`, `a tensor of shape [2]`.
  std::string describe() const;

 private:
  void expect(bool matches, const char* expected) const;

  Kind kind_ = Kind::kNone;
  Ref<Shared> object_;
  union {
    int64_t integer_ = 0;
    double real_;
  };
};

/// Reads a `Value` as a C++ parameter of type `T`. Specialise it to let ops and layers take another type.
template <class T>
struct FromValue;

template <class T>
decltype(auto) from_value(const Value& value) {
  return FromValue<std::remove_cvref_t<T>>::read(value);
}

#define TORCHLET_FROM_VALUE(Type, expression)                             \
  template <>                                                             \
  struct FromValue<Type> {                                                \
    static decltype(auto) read(const Value& value) { return expression; } \
  }

TORCHLET_FROM_VALUE(Value, (value));
TORCHLET_FROM_VALUE(bool, value.to_bool());
TORCHLET_FROM_VALUE(int64_t, value.to_int());
TORCHLET_FROM_VALUE(double, value.to_double());
TORCHLET_FROM_VALUE(Scalar, value.to_scalar());
TORCHLET_FROM_VALUE(Tensor, value.to_tensor());
TORCHLET_FROM_VALUE(TensorList, value.to_tensors());
TORCHLET_FROM_VALUE(std::string_view, value.to_string());
TORCHLET_FROM_VALUE(DType, value.to_dtype());
TORCHLET_FROM_VALUE(Dims, value.to_dims());

/// Borrowed values, from braces or a vector.
class ValueList : public std::span<const Value> {
 public:
  using span::span;
  ValueList(std::span<const Value> values) : span(values) {}
  ValueList(std::initializer_list<Value> values) : span(values.begin(), values.size()) {}
};
TORCHLET_FROM_VALUE(ValueList, ValueList(value.items()));

template <class T>
struct FromValue<std::optional<T>> {
  static std::optional<T> read(const Value& value) {
    if (value.is_none()) return std::nullopt;
    return from_value<T>(value);
  }
};

}  // namespace torchlet
