// Ops that make a tensor from a description.
#include <algorithm>
#include <cmath>

#include "ops/copy.gen.h"
#include "ops/creation.gen.h"
#include "ops/layout.h"
#include "ops/power.gen.h"

namespace torchlet::ops {
namespace {

double to_number(const Operand& operand, const char* name) {
  if (!operand.tensor.defined()) return operand.number.to<double>();
  check_shape(operand.tensor, {}, name);
  if (is_integral(operand.tensor.dtype())) return static_cast<double>(Dense<int64_t>(operand.tensor)[0]);
  check_dtype(operand.tensor, DType::kFloat32, name);
  return Dense<float>(operand.tensor)[0];
}

// `count` numbers that are computed as doubles: `start`, and each `step` after the one before.
Tensor progression(double start, double step, int64_t count, DType dtype) {
  const Tensor result = Tensor::empty({count}, is_integral(dtype) ? DType::kInt64 : DType::kFloat32);
  std::byte* values = result.storage().mutable_data();
  for (int32_t i = 0; i < count; ++i) {
    const double value = start + (i * step);
    if (is_integral(dtype)) {
      reinterpret_cast<int64_t*>(values)[i] = convert_element<int64_t>(value);
    } else {
      reinterpret_cast<float*>(values)[i] = static_cast<float>(value);
    }
  }
  return to(result, dtype);
}

// Exact even for bounds that doubles would round.
int64_t count_whole_steps(int64_t start, int64_t end, int64_t step) {
  const auto distance = [](int64_t from, int64_t to) {
    return static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
  };
  if (step < 0 ? end >= start : end <= start) return 0;
  const uint64_t span = step < 0 ? distance(end, start) : distance(start, end);
  const uint64_t stride = step < 0 ? distance(step, 0) : distance(0, step);
  return static_cast<int64_t>(std::min<uint64_t>((span - 1) / stride, INT64_MAX - 1)) + 1;
}

}  // namespace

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

/// A tensor of no dimensions that holds `s`: float32 unless `dtype` is given.
TORCHLET_OP("scalar_tensor(Scalar s, *, $FACTORY) -> Tensor", torch)
Tensor scalar_tensor(Scalar s, std::optional<DType> dtype) { return full({}, s, dtype.value_or(DType::kFloat32)); }

/// A tensor with the given strides, to be filled in. It starts as zeros.
TORCHLET_OP("empty_strided(SymInt[] size, SymInt[] stride, *, $FACTORY) -> Tensor", torch)
Tensor empty_strided(const Dims& size, const Dims& stride, std::optional<DType> dtype) {
  TORCHLET_CHECK(size.size() == stride.size(), "needs a stride for each size, got {} and {}", size, stride);
  double extent = 1;
  for (int dim = 0; dim < size.size(); ++dim) {
    TORCHLET_CHECK(size[dim] >= 0 && stride[dim] >= 0, "sizes and strides must not be negative, got {} and {}", size,
                   stride);
    extent += static_cast<double>(size[dim] - 1) * static_cast<double>(stride[dim]);
  }
  const Tensor flat = zeros({size.product() == 0 ? 0 : convert_element<int64_t>(extent)}, dtype);
  return Tensor::over(Ref<Storage>(&flat.storage()), flat.dtype(), size, stride, 0);
}

TORCHLET_FRAGMENT(LIKE, "$FACTORY, MemoryFormat? memory_format=None")

/// A tensor shaped like `input` and filled with `fill_value`.
TORCHLET_OP("full_like(Tensor self, Scalar fill_value, *, $LIKE) -> Tensor", torch)
Tensor full_like(const Tensor& self, Scalar fill_value, std::optional<DType> dtype,
                 std::optional<std::string_view> memory_format) {
  if (memory_format == "contiguous_format") return new_full(self, self.shape(), fill_value, dtype);
  return fill_(empty_for({self}, self.shape(), dtype.value_or(self.dtype())), fill_value);
}

/// Zeros shaped like `input`.
TORCHLET_OP("zeros_like(Tensor self, *, $LIKE) -> Tensor", torch)
/// A tensor shaped like `input`, to be filled in. It starts as zeros.
TORCHLET_OP("empty_like(Tensor self, *, $LIKE) -> Tensor", torch)
Tensor zeros_like(const Tensor& self, std::optional<DType> dtype, std::optional<std::string_view> memory_format) {
  return full_like(self, 0, dtype, memory_format);
}

/// Ones shaped like `input`.
TORCHLET_OP("ones_like(Tensor self, *, $LIKE) -> Tensor", torch)
Tensor ones_like(const Tensor& self, std::optional<DType> dtype, std::optional<std::string_view> memory_format) {
  return full_like(self, 1, dtype, memory_format);
}

/// A tensor of this one's dtype, filled with `fill_value`.
TORCHLET_OP("new_full(Tensor self, SymInt[] size, Scalar fill_value, *, $FACTORY) -> Tensor", method)
Tensor new_full(const Tensor& self, const Dims& size, Scalar fill_value, std::optional<DType> dtype) {
  return full(size, fill_value, dtype.value_or(self.dtype()));
}

/// Zeros of this tensor's dtype.
TORCHLET_OP("new_zeros(Tensor self, SymInt[] size, *, $FACTORY) -> Tensor", method)
/// A tensor of this one's dtype, to be filled in. It starts as zeros.
TORCHLET_OP("new_empty(Tensor self, SymInt[] size, *, $FACTORY) -> Tensor", method)
Tensor new_zeros(const Tensor& self, const Dims& size, std::optional<DType> dtype) {
  return new_full(self, size, 0, dtype);
}

/// Ones of this tensor's dtype.
TORCHLET_OP("new_ones(Tensor self, SymInt[] size, *, $FACTORY) -> Tensor", method)
Tensor new_ones(const Tensor& self, const Dims& size, std::optional<DType> dtype) {
  return new_full(self, size, 1, dtype);
}

/// An n × m matrix with ones on its diagonal; square unless `m` is given.
TORCHLET_OP("eye.m(SymInt n, SymInt? m=None, *, $FACTORY) -> Tensor", torch)
Tensor eye(int64_t n, std::optional<int64_t> m, std::optional<DType> dtype) {
  Tensor result = zeros({n, m.value_or(n)}, dtype);
  fill_(result.restrided({std::min(n, result.size(1))}, {result.size(1) + 1}, 0), 1);
  return result;
}

/// Turns int64 classes into rows of zeros with a single one, in a new last dimension.
TORCHLET_OP("one_hot(Tensor self, int num_classes=-1) -> Tensor", functional)
Tensor one_hot(const Tensor& self, int64_t num_classes) {
  check_dtype(self, DType::kInt64, "input");
  TORCHLET_CHECK(self.numel() > 0 || num_classes > 0, "needs num_classes for an empty tensor, got {}", num_classes);
  const Dense<int64_t> dense(self);
  const std::span classes(dense.data(), static_cast<size_t>(self.numel()));
  if (num_classes == -1) num_classes = std::min(std::ranges::max(classes), INT64_MAX - 1) + 1;

  Dims shape = self.shape();
  shape.push_back(std::max<int64_t>(num_classes, 0));
  Tensor result = zeros(shape, DType::kInt64);
  auto* row = result.mutable_data<int64_t>();
  for (const int64_t index : classes) {
    TORCHLET_CHECK(index >= 0 && index < num_classes, "classes must be from 0 to below num_classes ({}), got {}",
                   num_classes, index);
    row[index] = 1;
    row += num_classes;
  }
  return result;
}

/// The numbers from `start` up to, but not including, `end`: int64 if all three are whole.
TORCHLET_OP("arange.start_step(Scalar start, Scalar end, Scalar step=1, *, $FACTORY) -> Tensor", torch)
Tensor arange(Scalar start, Scalar end, Scalar step, std::optional<DType> dtype) {
  const bool is_whole = !start.is_float() && !end.is_float() && !step.is_float();
  const DType wanted = dtype.value_or(is_whole ? DType::kInt64 : DType::kFloat32);
  // For an integer dtype PyTorch truncates the arguments, but only for int64 does it do so before counting.
  const auto read = [&](Scalar number) {
    return wanted == DType::kInt64 ? std::trunc(number.to<double>()) : number.to<double>();
  };
  const double steps = (read(end) - read(start)) / read(step);
  TORCHLET_CHECK(std::isfinite(steps) && steps >= 0,
                 "step must lead from start to end in a finite number of steps, got start {}, end {} and step {}",
                 start, end, step);
  for (const Scalar number : {start, end, step}) check_in_range(number, is_integral(wanted) ? DType::kInt64 : wanted);

  const int64_t count = wanted == DType::kInt64
                            ? count_whole_steps(start.to<int64_t>(), end.to<int64_t>(), step.to<int64_t>())
                            : convert_element<int64_t>(std::ceil(steps));
  if (!is_whole && !is_integral(wanted)) return progression(start.to<double>(), step.to<double>(), count, wanted);

  const Tensor result = Tensor::empty({count}, DType::kInt64);
  auto* values = result.mutable_data<int64_t>();
  for (int64_t i = 0; i < count; ++i) values[i] = start.to<int64_t>() + (i * step.to<int64_t>());
  return to(result, wanted);
}

/// The numbers from 0 up to, but not including, `end`.
TORCHLET_OP("arange(Scalar end, *, $FACTORY) -> Tensor", torch)
Tensor arange(Scalar end, std::optional<DType> dtype) { return arange(0, end, 1, dtype); }

/// `steps` evenly spaced numbers, from `start` to `end` inclusive.
TORCHLET_OP("linspace(Tensor start, Tensor end, int steps, *, $FACTORY) -> Tensor", torch)
Tensor linspace(const Operand& start, const Operand& end, int64_t steps, std::optional<DType> dtype) {
  TORCHLET_CHECK(steps >= 0, "steps must not be negative, got {}", steps);
  const DType wanted = dtype.value_or(DType::kFloat32);
  const auto read = [&](const Operand& bound, const char* name) {
    const double number = is_integral(wanted) ? std::trunc(to_number(bound, name)) : to_number(bound, name);
    check_in_range(number, wanted);
    return number;
  };
  const double first = read(start, "start");
  const double last = read(end, "end");
  Tensor result = progression(first, steps > 1 ? (last - first) / static_cast<double>(steps - 1) : 0, steps, wanted);
  if (steps > 1) fill_(result.restrided({}, {}, steps - 1), last);
  return result;
}

/// `base` raised to each of `linspace(start, end, steps)`.
TORCHLET_OP("logspace(Tensor start, Tensor end, int steps, float base=10.0, *, $FACTORY) -> Tensor", torch)
Tensor logspace(const Operand& start, const Operand& end, int64_t steps, double base, std::optional<DType> dtype) {
  TORCHLET_CHECK(dtype.value_or(DType::kFloat32) == DType::kFloat32, "dtype must be float32, got {}", *dtype);
  return pow(base, linspace(start, end, steps));
}

}  // namespace torchlet::ops
