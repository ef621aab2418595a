// Signatures as data, and Python's rules for matching a call to one. Ops, Options and layer methods all use them.
// The tables themselves are generated from the markers described in `ops/op.h` and `nn/layer.h`.
#pragma once

#include <cstdint>
#include <span>

#include "tensor/value.h"

namespace torchlet {

/// What an argument accepts, as bits.
namespace accepts {
inline constexpr uint16_t kNone = 1U << 0U;
inline constexpr uint16_t kBool = 1U << 1U;
inline constexpr uint16_t kInt = 1U << 2U;
inline constexpr uint16_t kFloat = 1U << 3U;
inline constexpr uint16_t kScalar = 1U << 4U;
inline constexpr uint16_t kString = 1U << 5U;
inline constexpr uint16_t kTensor = 1U << 6U;
inline constexpr uint16_t kDType = 1U << 7U;
inline constexpr uint16_t kInts = 1U << 8U;
inline constexpr uint16_t kFloats = 1U << 9U;
inline constexpr uint16_t kTensors = 1U << 10U;
inline constexpr uint16_t kPacked = 1U << 11U;
inline constexpr uint16_t kModule = 1U << 12U;
inline constexpr uint16_t kDict = 1U << 13U;
inline constexpr uint16_t kList = 1U << 14U;
inline constexpr uint16_t kDevice = 1U << 15U;
inline constexpr uint16_t kAny = 0xffff;
}  // namespace accepts

struct Argument {
  enum class Passing : uint8_t { kEither, kByName, kVariadic, kHidden };
  /// Values of `slot` for an argument that the C++ function does not take.
  static constexpr int8_t kDefaultOnly = -1;
  static constexpr int8_t kInPlace = -2;

  const char* name;
  uint16_t accepts;
  /// The position of the C++ parameter.
  int8_t slot;
  /// For `int[2]`: one int stands for a list of this length.
  uint8_t length;
  Passing passing;
  /// The default is `kOmitted` if there is none. A string's text, or a list's ints with commas, is `default_text`.
  Value::Kind default_kind;
  const char* default_text;
  /// The strings allowed, as `'a', 'b'`; null for any.
  const char* choices;
  double default_number;

  Value default_value() const;
  /// Checks `value` and gives it in this argument's own form. Throws a `TypeError`.
  Value convert(const Value& value) const;
};

using Signature = std::span<const Argument>;

/// The most parameters that a function or an Options class can have.
inline constexpr size_t kMaxSlots = 25;

/// One signature of a function, and how to run it.
struct Overload {
  enum class Effect : uint8_t {
    kNone,
    /// The function changes its first argument and returns it.
    kMutates,
    /// The function's result is written into its first argument.
    kAssigns,
  };

  const Argument* arguments;
  uint8_t argument_count;
  uint8_t slot_count;
  Effect effect;
  /// `target` is `function` for an op, and the layer for a method.
  Value (*run)(void* target, const Value* slots);
  void* function;

  Signature signature() const { return {arguments, argument_count}; }
};

/// Where a function is offered, in the order that exported programs look for an op. `kAten` is for them alone.
enum class Place : uint8_t { kAten, kTorch, kMethod, kProperty, kFunctional, kFft, kLinalg, kSpecial, kElsewhere };

/// A name that users call.
struct Function {
  const char* name;
  const Overload* overloads;
  uint8_t overload_count;
  Place place;
};

/// Fills `slots` from a call's arguments: positions first, then names in a trailing dict. Throws a `TypeError`.
void bind_arguments(Signature signature, ValueList arguments, std::span<Value> slots);

/// Fills `slots` if `arguments` fit the overload, for a caller that will run it many times.
bool try_bind(const Overload& overload, ValueList arguments, Value* slots);
/// Runs an op on slots that `try_bind` filled.
Value run_bound(const Overload& overload, const Value* slots);

/// Runs the first overload that `arguments` fit, or throws a `TypeError` about the one that came closest.
Value call(const Function& function, ValueList arguments, void* layer = nullptr);

namespace ops {
/// Every op, in the order that the TypeScript package knows them by.
std::span<const Function> function_table();
}  // namespace ops

namespace detail {
template <class Result, class... Parameters, size_t... kSlot>
Value run_with(Result (*function)(Parameters...), const Value* slots, std::index_sequence<kSlot...> /*slots*/) {
  if constexpr (std::is_void_v<Result>) {
    function(from_value<Parameters>(slots[kSlot])...);
    return Value::omitted();
  } else {
    return Value(function(from_value<Parameters>(slots[kSlot])...));
  }
}
}  // namespace detail

/// An `Overload::run`, shared by all the ops with these C++ types.
template <class Result, class... Parameters>
Value run_op(void* function, const Value* slots) {
  return detail::run_with(reinterpret_cast<Result (*)(Parameters...)>(function), slots,
                          std::index_sequence_for<Parameters...>());
}

}  // namespace torchlet
