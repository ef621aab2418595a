// Torchlet's C++ API: tensors and ops in `torchlet`, and layers in `torchlet::nn`.
#pragma once

#include <iosfwd>

#include "functions.gen.h"
#include "graph/exported_program.h"
#include "graph/quantization.h"
#include "io/checkpoint.h"
#include "layers.gen.h"
#include "nn/containers.h"
#include "ops/layout.h"

namespace torchlet {

inline Tensor operator+(const Tensor& left, const Operand& right) { return add(left, right); }
inline Tensor operator-(const Tensor& left, const Operand& right) { return sub(left, right); }
inline Tensor operator*(const Tensor& left, const Operand& right) { return mul(left, right); }
inline Tensor operator/(const Tensor& left, const Operand& right) { return div(left, right); }
inline Tensor operator-(const Tensor& tensor) { return neg(tensor); }

/// A copy of the elements in row-major order, converted to `T`.
template <class T>
std::vector<T> to_vector(const Tensor& tensor) {
  const ops::Dense<T> dense(tensor);
  return {dense.data(), dense.data() + tensor.numel()};
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, const Tensor& tensor) {
  return stream << ops::to_string(tensor);
}

}  // namespace torchlet
