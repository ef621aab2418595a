// Ops that make a tensor from a description.
#include <cmath>

#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/layout.h"

namespace torchlet::ops {

/// A tensor filled with `fill_value`.
TORCHLET_OP("full(SymInt[] size, Scalar fill_value, *, $FACTORY) -> Tensor", torch)
Tensor full(const Dims& size, Scalar fill_value, std::optional<DType> dtype) {
  return fill_(Tensor::empty(size, dtype.value_or(fill_value.dtype_beside(DType::kFloat32))), fill_value);
}

/// A tensor of zeros.
TORCHLET_OP("zeros(SymInt[] size, *, $FACTORY) -> Tensor", torch)
/// A tensor to be filled in. It starts as zeros, so that it never shows another tensor's data.
TORCHLET_OP("empty.memory_format(SymInt[] size, *, $FACTORY) -> Tensor", torch)
Tensor zeros(const Dims& size, std::optional<DType> dtype) { return full(size, 0.0, dtype); }

/// A tensor of ones.
TORCHLET_OP("ones(SymInt[] size, *, $FACTORY) -> Tensor", torch)
Tensor ones(const Dims& size, std::optional<DType> dtype) { return full(size, 1.0, dtype); }

/// A tensor shaped like `input` and filled with `fill_value`.
TORCHLET_OP("full_like(Tensor self, Scalar fill_value, *, $FACTORY) -> Tensor", torch)
Tensor full_like(const Tensor& self, Scalar fill_value, std::optional<DType> dtype) {
  return fill_(empty_for({self}, self.shape(), dtype.value_or(self.dtype())), fill_value);
}

/// Zeros shaped like `input`.
TORCHLET_OP("zeros_like(Tensor self, *, $FACTORY) -> Tensor", torch)
/// A tensor shaped like `input`, to be filled in. It starts as zeros.
TORCHLET_OP("empty_like(Tensor self, *, $FACTORY) -> Tensor", torch)
Tensor zeros_like(const Tensor& self, std::optional<DType> dtype) { return full_like(self, 0, dtype); }

/// Ones shaped like `input`.
TORCHLET_OP("ones_like(Tensor self, *, $FACTORY) -> Tensor", torch)
Tensor ones_like(const Tensor& self, std::optional<DType> dtype) { return full_like(self, 1, dtype); }

/// The numbers from `start` up to, but not including, `end`: int64 if all three are whole.
TORCHLET_OP("arange.start_step(Scalar start, Scalar end, Scalar step=1, *, $FACTORY) -> Tensor", torch)
Tensor arange(Scalar start, Scalar end, Scalar step, std::optional<DType> dtype) {
  const bool is_whole = !start.is_float() && !end.is_float() && !step.is_float();
  const double steps = (end.to<double>() - start.to<double>()) / step.to<double>();
  TORCHLET_CHECK(std::isfinite(steps) && steps >= 0,
                 "step must lead from start to end in a finite number of steps, got start {}, end {} and step {}",
                 start, end, step);

  const Tensor result =
      Tensor::empty({convert_element<int64_t>(std::ceil(steps))}, is_whole ? DType::kInt64 : DType::kFloat32);
  if (is_whole) {
    auto* values = result.mutable_data<int64_t>();
    for (int64_t i = 0; i < result.numel(); ++i) values[i] = start.to<int64_t>() + (i * step.to<int64_t>());
  } else {
    auto* values = result.mutable_data<float>();
    for (int32_t i = 0; i < result.numel(); ++i)
      values[i] = static_cast<float>(start.to<double>() + (i * step.to<double>()));
  }
  return to(result, dtype);
}

/// The numbers from 0 up to, but not including, `end`.
TORCHLET_OP("arange(Scalar end, *, $FACTORY) -> Tensor", torch)
Tensor arange(Scalar end, std::optional<DType> dtype) { return arange(0, end, 1, dtype); }

}  // namespace torchlet::ops
