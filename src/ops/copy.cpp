// Copies and conversions.
#include <climits>

#include "ops/copy.gen.h"
#include "ops/layout.h"
#include "ops/memory_format.h"
#include "ops/view.gen.h"

TORCHLET_FRAGMENT(FORMAT, "str{preserve_format|contiguous_format|channels_last|channels_last_3d}")

namespace torchlet::ops {
namespace {

Tensor filled_from(const Tensor& source, Tensor result) {
  const Located from = locate(source);
  kernels::copy(source.shape(), from, locate_for_writing(result));
  return result;
}

}  // namespace

/// Throws if an integer dtype has no element for `value`. As in PyTorch, uint8 takes -1 for 255, and so on.
TORCHLET_OP("check_in_range(Scalar value, ScalarType dtype) -> ()")
void check_in_range(Scalar value, DType dtype) {
  if (!is_integral(dtype) || dtype == DType::kBool || (dtype == DType::kInt64 && !value.is_float())) return;
  const bool is_unsigned = dtype == DType::kUInt8;
  const int bits = (CHAR_BIT * element_size(dtype)) - (is_unsigned ? 0 : 1);
  const auto most = static_cast<double>((uint64_t{1} << bits) - 1);
  const double least = !is_unsigned ? -most - 1 : value.is_float() ? 0 : -most;
  const auto number = value.to<double>();
  if (!(number >= least && number <= most)) fail<ErrorKind::kRange>("dtype {} cannot hold {}", dtype, value);
}

/// Writes `src`, broadcast and converted, into this tensor.
TORCHLET_OP("copy_(Tensor(a!) self, Tensor src, bool non_blocking=False) -> Tensor(a!)", method)
Tensor copy_(const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
  if (self.is_alias_of(src)) return self;
  if (src.shape() != self.shape()) expand(src, self.shape());  // Checks that it broadcasts.
  const Located source = locate(&src.storage() == &self.storage() ? clone(src) : src, self.shape());
  kernels::copy(self.shape(), source, locate_for_writing(self));
  return self;
}

/// Sets every element to `value`.
TORCHLET_OP("fill_.Scalar(Tensor(a!) self, Tensor value) -> Tensor(a!)", method)
Tensor fill_(const Tensor& self, const Operand& value) {
  // Elements that share memory all get the same value, so unlike other writes this one may be to an expanded tensor.
  Dims shape = self.shape();
  for (int axis = 0; axis < self.dim(); ++axis) {
    if (self.strides()[axis] == 0 && shape[axis] > 1) shape[axis] = 1;
  }
  const Tensor target = self.is_contiguous() ? self : self.restrided(shape, self.strides(), self.offset());

  if (value.tensor.defined()) {
    check_shape(value.tensor, {}, "value");
    copy_(target, value.tensor);
  } else {
    check_in_range(value.number, self.dtype());
    int64_t element = 0;
    value.number.store(self.dtype(), &element);
    kernels::copy(target.shape(), repeated(&element, self.dtype(), self.dim()), locate_for_writing(target));
  }
  return self;
}

/// Sets every element to zero.
TORCHLET_OP("zero_(Tensor(a!) self) -> Tensor(a!)", method)
Tensor zero_(const Tensor& self) { return fill_(self, 0); }

/// Makes `self` hold `result`, which an op computed from it. This is how an op's in-place form works.
TORCHLET_OP("assign(Tensor(a!) self, Tensor result) -> Tensor(a!)")
Tensor assign(const Tensor& self, Tensor result) {
  TORCHLET_CHECK(result.shape() == self.shape(), "an in-place result must have the tensor's shape {}, got {}",
                 self.shape(), result.shape());
  TORCHLET_CHECK(category(result.dtype()) <= category(self.dtype()),
                 "an in-place result must fit the tensor's dtype {}, got {}", self.dtype(), result.dtype());

  const bool is_temporary = result.storage().references() == 1 && result.use_count() == 1;
  if (is_temporary && result.dtype() == self.dtype() && result.strides() == self.strides() && self.covers_storage() &&
      result.covers_storage()) {
    self.storage().swap_contents(result.storage());
    return self;
  }
  return copy_(self, result);
}

/// A copy with its own storage.
TORCHLET_OP("clone(Tensor self, *, $FORMAT? memory_format=None) -> Tensor", torch, method)
TORCHLET_OP("lift_fresh_copy(Tensor self) -> Tensor", aten)
Tensor clone(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, std::nullopt, false, true, memory_format);
}

/// This tensor if its strides are in the given order, by default row-major, and otherwise such a copy.
TORCHLET_OP("contiguous(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor contiguous(const Tensor& self, std::optional<std::string_view> memory_format) {
  if (has_format(self, memory_format)) return self;
  TORCHLET_CHECK(memory_format != "preserve_format", "memory_format must name an order, got 'preserve_format'");
  return clone(self, memory_format.value_or("contiguous_format"));
}

/// This tensor in another dtype or memory format: itself if it has those and `copy` is false.
TORCHLET_OP(
    "to.dtype(Tensor(a) self, ScalarType? dtype, bool non_blocking=False, bool copy=False, $FORMAT? "
    "memory_format=None) -> Tensor(a)",
    method)
TORCHLET_OP(
    "to.device(Tensor(a) self, Device? device=None, ScalarType? dtype=None, bool non_blocking=False, "
    "bool copy=False, $FORMAT? memory_format=None) -> Tensor(a)",
    method)
TORCHLET_OP("_to_copy(Tensor self, ScalarType? dtype=None, bool copy=True, $FORMAT? memory_format=None) -> Tensor",
            aten)
Tensor to(const Tensor& self, std::optional<DType> dtype, bool /*non_blocking*/, bool copy,
          std::optional<std::string_view> memory_format) {
  const DType target = dtype.value_or(self.dtype());
  const bool preserves = !memory_format || memory_format == "preserve_format";
  if (target == self.dtype() && !copy && (preserves || memory_format == nearest_format(self))) return self;

  // PyTorch keeps a dense tensor's strides, and the order of any other's.
  if (preserves) return filled_from(self, empty_for({self}, self.shape(), target));
  return filled_from(self, memory_format == "contiguous_format"
                               ? empty_stored_like(self, self.shape(), target)
                               : empty_in_format(self.shape(), target, *memory_format));
}

/// This tensor in the dtype of `other`: itself if it has that dtype and `copy` is false.
TORCHLET_OP(
    "to.other(Tensor(a) self, Tensor other, bool non_blocking=False, bool copy=False, $FORMAT? memory_format=None) -> "
    "Tensor(a)",
    method)
Tensor to_other(const Tensor& self, const Tensor& other, bool non_blocking, bool copy,
                std::optional<std::string_view> memory_format) {
  return to(self, other.dtype(), non_blocking, copy, memory_format);
}

/// This tensor in the dtype of `other`.
TORCHLET_OP("type_as(Tensor self, Tensor other) -> Tensor", method)
Tensor type_as(const Tensor& self, const Tensor& other) { return to(self, other.dtype()); }

/// This tensor as float32.
TORCHLET_OP("float(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor to_float(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, DType::kFloat32, false, false, memory_format);
}

/// This tensor as int64.
TORCHLET_OP("long(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor to_long(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, DType::kInt64, false, false, memory_format);
}

/// This tensor as int32.
TORCHLET_OP("int(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor to_int(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, DType::kInt32, false, false, memory_format);
}

/// This tensor as uint8.
TORCHLET_OP("byte(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor to_byte(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, DType::kUInt8, false, false, memory_format);
}

/// This tensor as int8.
TORCHLET_OP("char(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor to_char(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, DType::kInt8, false, false, memory_format);
}

/// This tensor as bool.
TORCHLET_OP("bool(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor to_bool(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, DType::kBool, false, false, memory_format);
}

/// This tensor as complex64.
TORCHLET_OP("cfloat(Tensor(a) self, *, $FORMAT? memory_format=None) -> Tensor(a)", method)
Tensor to_cfloat(const Tensor& self, std::optional<std::string_view> memory_format) {
  return to(self, DType::kComplex64, false, false, memory_format);
}

/// This tensor, which is on the CPU as all are.
TORCHLET_OP("cpu(Tensor(a) self) -> Tensor(a)", method)
Tensor cpu(const Tensor& self) { return self; }

}  // namespace torchlet::ops
