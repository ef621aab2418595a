#include "ops/elementwise.h"

#include <algorithm>
#include <array>

#include "ops/copy.gen.h"
#include "ops/layout.h"

namespace torchlet::ops {
namespace {

using kernels::kMaxInputs;

// A number, once for each element of a small tensor, and a vector more for the loop to read past.
constexpr int64_t kMostRepeats = 1024;
using Repeats = std::array<float, kMostRepeats + simd::kLanes>;

// Small float tensors of one shape, dense and in one order in memory, and perhaps a number after the first: most calls,
// and the ones where overhead shows.
bool gather_plain_floats(Operands operands, std::array<const void*, kMaxInputs>& pointers, Repeats* repeats) {
  const Tensor& first = operands.begin()->tensor;
  size_t count = 0;
  for (const Operand& operand : operands) {
    const Tensor& tensor = operand.tensor;
    if (!tensor.defined()) {
      if (count == 0 || repeats == nullptr || first.numel() > kMostRepeats) return false;
      const simd::Float4 number = simd::splat(operand.number.to<float>());
      for (size_t at = 0; at < static_cast<size_t>(first.numel()); at += simd::kLanes)
        simd::store(&(*repeats)[at], number);
      pointers[count++] = std::exchange(repeats, nullptr);
      continue;
    }
    if (tensor.dtype() != DType::kFloat32 || !tensor.is_contiguous() ||
        (count > 0 && tensor.shape() != first.shape())) {
      return false;
    }
    const bool is_in_order = tensor.storage().source() == nullptr && first.storage().source() == nullptr;
    pointers[count] = is_in_order ? static_cast<const void*>(tensor.data<float>()) : hidden_elements(tensor, first);
    if (pointers[count++] == nullptr) return false;
  }
  constexpr int64_t kWorthSharing = 32768;
  return first.numel() < kWorthSharing;
}

// A scattered input that is broadcast would otherwise be gathered again for each repeat.
bool is_worth_gathering(const Tensor& input, const Tensor& result) {
  constexpr int64_t kLarge = 4096;
  return !input.is_contiguous() && result.numel() >= std::max(kLarge, 3 * input.numel()) && result.is_contiguous() &&
         !is_channels_last(result);
}

// A number, or a tensor without dimensions, can be wider than the promoted dtype. It is narrowed to that first, even
// where the loop could hold it.
Scalar narrowed(Scalar number, DType dtype) {
  if (dtype == DType::kUInt8) return number.to<uint8_t>();
  return dtype == DType::kInt32 ? Scalar(static_cast<int32_t>(number.to<int64_t>())) : number;
}

Tensor prepared(const Tensor& input, const Tensor& result, DType dtype) {
  if (input.dtype() > dtype) return to(input, dtype);
  return is_worth_gathering(input, result) ? contiguous(input) : input;
}

kernels::Elementwise choose_loop(const Formula& formula, DType dtype) {
  kernels::Elementwise function{
      .input_dtype = dtype, .has_condition = formula.has_condition, .may_throw = formula.may_throw};
  if (!is_integral(dtype)) {
    function.loop = dtype == DType::kFloat32 ? formula.floats : formula.complexes;
  } else if (dtype <= DType::kUInt8 && formula.bytes != nullptr) {
    function.loop = formula.bytes;
  } else {
    const bool is_narrow = dtype < DType::kInt64 && formula.int32s != nullptr;
    function.loop = is_narrow ? formula.int32s : formula.integers;
    function.input_dtype = is_narrow ? DType::kInt32 : DType::kInt64;
  }
  function.output_dtype = formula.result == Formula::Result::kBool ? DType::kBool : function.input_dtype;
  TORCHLET_CHECK(function.loop != nullptr, "needs {} tensors, got dtype {}",
                 formula.floats == nullptr ? "integer or bool" : "float32", dtype);
  return function;
}

}  // namespace

DType promoted_dtype(std::span<const Operand> operands) {
  // A later rank raises the result only by being of a higher category.
  const auto combine = [](std::optional<DType> earlier, std::optional<DType> later) {
    return !earlier || (later && category(*later) > category(*earlier)) ? later : earlier;
  };
  const auto include = [](std::optional<DType>& so_far, DType dtype) {
    so_far = promote_types(so_far.value_or(dtype), dtype);
  };

  std::optional<DType> with_dims;
  std::optional<DType> without_dims;
  for (const Operand& operand : operands) {
    if (!operand.tensor.defined()) continue;
    TORCHLET_CHECK(operand.tensor.dtype() != DType::kInt8,
                   "int8 is only for storing, copying and converting; convert the tensor with to() first");
    include(operand.tensor.dim() > 0 ? with_dims : without_dims, operand.tensor.dtype());
  }

  const std::optional<DType> of_tensors = combine(with_dims, without_dims);
  std::optional<DType> of_numbers;
  for (const Operand& operand : operands) {
    if (!operand.tensor.defined())
      include(of_numbers, operand.number.dtype_beside(of_tensors.value_or(DType::kFloat32)));
  }
  return combine(of_tensors, of_numbers).value_or(DType::kFloat32);
}

void check_numeric(DType dtype) { TORCHLET_CHECK(dtype != DType::kBool, "needs numbers, got dtype bool"); }

Tensor elementwise(const Formula& formula, Operands operands, const kernels::FloatParameters& parameters) {
  const bool gives_bool = formula.result == Formula::Result::kBool;
  std::array<const void*, kMaxInputs> pointers;
  Repeats repeats;
  if (formula.floats != nullptr && !formula.has_condition && gather_plain_floats(operands, pointers, &repeats))
      [[likely]] {
    const Tensor& first = operands.begin()->tensor;
    const DType dtype = gives_bool ? DType::kBool : DType::kFloat32;
    const bool is_hidden = first.storage().source() != nullptr;
    Tensor result = is_hidden ? empty_for({first}, first.shape(), dtype) : Tensor::empty(first.shape(), dtype);
    formula.floats(static_cast<size_t>(result.numel()), pointers.data(),
                   is_hidden ? hidden_elements(result, first) : result.storage().mutable_data(), &parameters);
    return result;
  }

  DType dtype = promoted_dtype(std::span(operands.begin(), operands.size()).subspan(formula.has_condition ? 1 : 0));
  if (formula.result == Formula::Result::kFloat && is_integral(dtype)) dtype = DType::kFloat32;
  kernels::Elementwise function = choose_loop(formula, dtype);
  function.parameters = &parameters;

  Dims shape;
  Tensors tensors;
  tensors.reserve(kMaxInputs);
  for (const Operand& operand : operands) {
    if (!operand.tensor.defined()) continue;
    shape = broadcast_shapes(shape, operand.tensor.shape());
    tensors.push_back(operand.tensor);
  }
  if (formula.is_swapped) std::swap(tensors[0], tensors.back());
  Tensor result = empty_for(tensors, shape, gives_bool ? DType::kBool : dtype);

  std::array<kernels::Array, kMaxInputs> inputs;
  std::array<Ref<Shared>, kMaxInputs> owners;
  std::array<int64_t, kMaxInputs + 2> numbers{};  // Two more for the loop to read past.
  size_t count = 0;
  for (const Operand& operand : operands) {
    if (operand.tensor.defined()) {
      Located located = locate(prepared(operand.tensor, result, dtype), shape);
      inputs[count] = located;
      owners[count] = std::move(located.owner);
    } else {
      if (formula.checks_numbers) check_in_range(operand.number, dtype);
      narrowed(operand.number, dtype).store(function.dtype_of_input(count), &numbers[count]);
      inputs[count] = repeated(&numbers[count], function.dtype_of_input(count), shape.size());
    }
    ++count;
  }
  kernels::map(shape, {inputs.data(), count}, locate_for_writing(result), function);
  return result;
}

}  // namespace torchlet::ops
