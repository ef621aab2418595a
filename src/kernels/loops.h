// Turns a lambda over single values, or over vectors of floats, into a contiguous `Loop`.
#pragma once

#include <array>
#include <utility>

#include "kernels/simd.h"
#include "kernels/strided.h"

namespace torchlet::kernels {

/// Numbers that a float loop's lambda gets after its inputs, each in all four lanes.
using FloatParameters = std::array<float, 4>;

namespace detail {

template <class Function, size_t... kInput, size_t... kParameter>
TORCHLET_INLINE void run_floats(size_t count, const void* const* inputs, void* output, const void* parameters,
                                std::index_sequence<kInput...> /*inputs*/,
                                std::index_sequence<kParameter...> /*parameters*/) {
  const std::array<const float*, sizeof...(kInput)> from = {static_cast<const float*>(inputs[kInput])...};
  [[maybe_unused]] const std::array<simd::Float4, sizeof...(kParameter)> constants = {
      simd::load_splat(static_cast<const float*>(parameters) + kParameter)...};
  auto* to = static_cast<float*>(output);
  for (size_t i = 0; i < count; i += simd::kLanes) {
    simd::store(to + i, Function{}(simd::load(from[kInput] + i)..., constants[kParameter]...), count - i);
  }
}

template <class Function, size_t... kInput>
TORCHLET_INLINE void run_bytes(size_t count, const void* const* inputs, void* output,
                               std::index_sequence<kInput...> /*inputs*/) {
  using Bytes = uint8_t __attribute__((vector_size(16)));
  const std::array<const uint8_t*, sizeof...(kInput)> from = {static_cast<const uint8_t*>(inputs[kInput])...};
  auto* to = static_cast<uint8_t*>(output);
  size_t at = 0;
  for (; at + sizeof(Bytes) <= count; at += sizeof(Bytes)) {
    wasm_v128_store(to + at, Function{}(reinterpret_cast<Bytes>(wasm_v128_load(from[kInput] + at))...));
  }
#pragma clang loop vectorize(disable)
  for (; at < count; ++at) to[at] = Function{}(from[kInput][at]...);
}

template <class In, class Out, class Function, size_t... kInput>
TORCHLET_INLINE void run_values(size_t count, const void* const* inputs, void* output,
                                std::index_sequence<kInput...> /*inputs*/) {
  const std::array<const In*, sizeof...(kInput)> from = {static_cast<const In*>(inputs[kInput])...};
  for (size_t i = 0; i < count; ++i) static_cast<Out*>(output)[i] = static_cast<Out>(Function{}(from[kInput][i]...));
}

template <size_t kInputs, size_t kParameters, class Function>
[[gnu::flatten]] void float_loop(size_t count, const void* const* inputs, void* output, const void* parameters) {
  run_floats<Function>(count, inputs, output, parameters, std::make_index_sequence<kInputs>(),
                       std::make_index_sequence<kParameters>());
}

template <size_t kInputs, class Function>
void pair_loop(size_t count, const void* const* inputs, void* output, const void* parameters) {
  float_loop<kInputs, 0, Function>(2 * count, inputs, output, parameters);
}

template <size_t kInputs, class Function>
[[gnu::flatten]] void byte_loop(size_t count, const void* const* inputs, void* output, const void* /*parameters*/) {
  run_bytes<Function>(count, inputs, output, std::make_index_sequence<kInputs>());
}

template <size_t kInputs, class In, class Out, class Function>
[[gnu::flatten]] void value_loop(size_t count, const void* const* inputs, void* output, const void* /*parameters*/) {
  run_values<In, Out, Function>(count, inputs, output, std::make_index_sequence<kInputs>());
}

}  // namespace detail

/// A loop for a lambda that takes `kInputs` vectors of elements, then `kParameters` of `FloatParameters`.
template <size_t kInputs, size_t kParameters = 0, class Function>
constexpr Loop float_loop(Function /*function*/) {
  return detail::float_loop<kInputs, kParameters, Function>;
}

/// A loop for a lambda that takes `kInputs` vectors of two complex numbers each.
template <size_t kInputs, class Function>
constexpr Loop pair_loop(Function /*function*/) {
  return detail::pair_loop<kInputs, Function>;
}

/// A loop for a lambda that takes `kInputs` vectors of the integer type `T`, which has 4 or 8 bytes or is uint8_t.
template <size_t kInputs, class T, class Function>
constexpr Loop integer_loop(Function /*function*/) {
  constexpr auto kOnBits = [](auto... bits) {
    using Vector [[gnu::vector_size(16)]] = T;
    return reinterpret_cast<simd::Float4>(Function{}(reinterpret_cast<Vector>(bits)...));
  };
  if constexpr (sizeof(T) == 1) {
    return detail::byte_loop<kInputs, Function>;
  } else if constexpr (sizeof(T) == sizeof(float)) {
    return float_loop<kInputs>(kOnBits);
  } else {
    return pair_loop<kInputs>(kOnBits);
  }
}

/// A loop for a lambda that takes `kInputs` values of type `In`.
template <size_t kInputs, class In, class Out = In, class Function>
constexpr Loop value_loop(Function /*function*/) {
  return detail::value_loop<kInputs, In, Out, Function>;
}

}  // namespace torchlet::kernels
