#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace torchlet {

/// Element types, in promotion order. `kInt8` is for storing, copying and converting only.
enum class DType : uint8_t { kBool, kUInt8, kInt8, kInt32, kInt64, kFloat32, kComplex64 };
inline constexpr int kDTypeCount = 7;

using Complex = std::complex<float>;

constexpr int element_size(DType dtype) {
  if (dtype <= DType::kInt8) return 1;
  return dtype == DType::kInt32 || dtype == DType::kFloat32 ? 4 : 8;
}

/// True for the integers and bool.
constexpr bool is_integral(DType dtype) { return dtype < DType::kFloat32; }

/// 0 for bool, 1 for the integers, 2 for float and 3 for complex. A result never fits a lower category.
constexpr int category(DType dtype) {
  if (is_integral(dtype)) return dtype == DType::kBool ? 0 : 1;
  return dtype == DType::kFloat32 ? 2 : 3;
}

/// The dtype that holds both, by PyTorch's rules.
constexpr DType promote_types(DType first, DType second) {
  const DType wider = first < second ? second : first;
  // PyTorch gives int16 here, which is int32 to us.
  if (wider == DType::kInt8 && (first == DType::kUInt8 || second == DType::kUInt8)) return DType::kInt32;
  return wider;
}

std::string_view dtype_name(DType dtype);
std::optional<DType> find_dtype(std::string_view name);
/// The names of all the dtypes, for a message.
std::string dtype_names();
void append_text(std::string& text, DType dtype);

template <class T>
consteval DType dtype_of() {
  if (std::is_same_v<T, bool>) return DType::kBool;
  if (std::is_same_v<T, uint8_t>) return DType::kUInt8;
  if (std::is_same_v<T, int8_t>) return DType::kInt8;
  if (std::is_same_v<T, int32_t>) return DType::kInt32;
  if (std::is_same_v<T, int64_t>) return DType::kInt64;
  if (std::is_same_v<T, float>) return DType::kFloat32;
  if (std::is_same_v<T, Complex>) return DType::kComplex64;
  __builtin_unreachable();
}

/// Calls `function(T{})` with the dtype's C++ type. It is compiled seven times, so keep it small.
template <class Function>
decltype(auto) visit_dtype(DType dtype, Function function) {
  switch (dtype) {
    case DType::kBool: return function(bool{});
    case DType::kUInt8: return function(uint8_t{});
    case DType::kInt8: return function(int8_t{});
    case DType::kInt32: return function(int32_t{});
    case DType::kInt64: return function(int64_t{});
    case DType::kFloat32: return function(float{});
    case DType::kComplex64: return function(Complex{});
  }
  __builtin_unreachable();
}

/// Converts one element as PyTorch does: complex drops its imaginary part, floats truncate, integers wrap.
/// Where PyTorch leaves it to the processor, a float beyond int32 or int64 gives the nearest one, and NaN gives 0.
template <class To, class From>
To convert_element(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (std::is_same_v<From, Complex>) {
    return convert_element<To>(value.real());
  } else if constexpr (std::is_same_v<To, Complex>) {
    return Complex(static_cast<float>(value));
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, int32_t>) {
    return __builtin_wasm_trunc_saturate_s_i32_f32(value);
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    return static_cast<To>(__builtin_wasm_trunc_saturate_s_i64_f64(value));
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace torchlet
