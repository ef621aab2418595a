// Making and taking apart complex tensors.
#include <numbers>

#include "ops/arithmetic.gen.h"
#include "ops/complex.gen.h"
#include "ops/copy.gen.h"
#include "ops/elementwise.h"
#include "ops/layout.h"
#include "ops/transcendental.gen.h"
#include "ops/view.gen.h"

namespace torchlet::ops {

/// Pairs of floats on the last dimension as complex numbers, without copying.
TORCHLET_OP("view_as_complex(Tensor(a) self) -> Tensor(a)", torch)
Tensor view_as_complex(const Tensor& self) {
  check_dtype(self, DType::kFloat32, "input");
  TORCHLET_CHECK(self.dim() > 0 && self.size(-1) == 2, "input's last dimension must have size 2, got shape {}",
                 self.shape());
  const Dims shape = self.shape().slice(0, self.dim() - 1);
  Dims strides = self.strides().slice(0, self.dim() - 1);
  bool is_paired = self.stride(-1) == 1 && self.offset() % 2 == 0;
  for (int dim = 0; dim < shape.size(); ++dim) {
    is_paired &= shape[dim] == 1 || strides[dim] % 2 == 0;
    strides[dim] /= 2;
  }
  TORCHLET_CHECK(is_paired,
                 "each pair must be adjacent and at an even place, got strides {} and offset {}; call contiguous()",
                 self.strides(), self.offset());
  return Tensor::over(Ref(&self.storage()), DType::kComplex64, shape, strides, self.offset() / 2);
}

/// A complex tensor as floats, with the real and imaginary parts on a new last dimension.
TORCHLET_OP("view_as_real(Tensor(a) self) -> Tensor(a)", torch)
Tensor view_as_real(const Tensor& self) {
  check_dtype(self, DType::kComplex64, "input");
  Dims shape = self.shape();
  Dims strides = self.strides();
  for (int64_t& stride : strides) stride *= 2;
  shape.push_back(2);
  strides.push_back(1);
  return Tensor::over(Ref(&self.storage()), DType::kFloat32, shape, strides, self.offset() * 2);
}

/// The real parts.
TORCHLET_OP("real(Tensor(a) self) -> Tensor(a)", torch, property)
Tensor real(const Tensor& self) { return self.dtype() == DType::kComplex64 ? select(view_as_real(self), -1, 0) : self; }

/// The imaginary parts of a complex tensor.
TORCHLET_OP("imag(Tensor(a) self) -> Tensor(a)", torch, property)
Tensor imag(const Tensor& self) { return select(view_as_real(self), -1, 1); }

/// real + i × imag.
TORCHLET_OP("complex(Tensor real, Tensor imag) -> Tensor", torch)
Tensor make_complex(const Tensor& real, const Tensor& imag) {
  check_dtype(real, DType::kFloat32, "real");
  check_dtype(imag, DType::kFloat32, "imag");
  Tensor result = empty_for({real, imag}, broadcast_shapes(real.shape(), imag.shape()), DType::kComplex64);
  copy_(ops::real(result), real);
  copy_(ops::imag(result), imag);
  return result;
}

/// The complex numbers with these magnitudes and phases.
TORCHLET_OP("polar(Tensor abs, Tensor angle) -> Tensor", torch)
Tensor polar(const Tensor& abs, const Tensor& angle) {
  check_dtype(abs, DType::kFloat32, "abs");
  check_dtype(angle, DType::kFloat32, "angle");
  return make_complex(mul(abs, cos(angle)), mul(abs, sin(angle)));
}

/// The phase, in radians: π for a negative real number.
TORCHLET_OP("angle(Tensor self) -> Tensor", torch, method)
Tensor angle(const Tensor& self) {
  if (self.dtype() == DType::kComplex64) return contiguous(atan2(imag(self), real(self)));
  return map_as_floats(self, [](simd::Float4 x) {
    return x < 0 ? simd::splat(std::numbers::pi_v<float>) : simd::at_most(simd::abs(x), simd::Float4{});
  });
}

/// The complex conjugate, as a copy; a real tensor itself.
TORCHLET_OP("conj(Tensor(a) self) -> Tensor(a)", torch, method)
TORCHLET_OP("conj_physical(Tensor self) -> Tensor", torch, method, method_)
TORCHLET_OP("_conj_physical(Tensor self) -> Tensor", aten)
TORCHLET_OP("_conj(Tensor(a) self) -> Tensor(a)", aten)
Tensor conj(const Tensor& self) {
  if (self.dtype() != DType::kComplex64) return self;
  static constexpr Formula kFormula = {.complexes =
                                           kernels::value_loop<1, Complex>([](Complex z) { return std::conj(z); })};
  return elementwise(kFormula, {self});
}

/// This tensor: `conj` leaves nothing pending.
TORCHLET_OP("resolve_conj(Tensor(a) self) -> Tensor(a)", torch, method)
Tensor resolve_conj(const Tensor& self) { return self; }

}  // namespace torchlet::ops
