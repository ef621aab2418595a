#include "graph/arithmetic.h"

#include <emscripten/em_math.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace torchlet::graph {
namespace {

using Result = ScalarOperator::Result;

double quotient(double a, double b) {
  TORCHLET_CHECK(b != 0, "a size was divided by zero");
  return a / b;
}

// The engine's, since the C library's tables for doubles would add to the download.
double power(double base, double exponent) { return emscripten_math_pow(base, exponent); }

int64_t whole(double a) { return convert_element<int64_t>(a); }

#define TORCHLET_FORMULA(expression) \
  [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) { return static_cast<double>(expression); }

constexpr auto kOperators = std::to_array<ScalarOperator>({
    {" add Add + ", 2, Result::kLikeOperands, TORCHLET_FORMULA(a + b)},
    {" sub - ", 2, Result::kLikeOperands, TORCHLET_FORMULA(a - b)},
    {" mul Mul * ", 2, Result::kLikeOperands, TORCHLET_FORMULA(a* b)},
    {" truediv IntTrueDiv FloatTrueDiv Rational / ", 2, Result::kFloat, TORCHLET_FORMULA(quotient(a, b))},
    {" floordiv FloorDiv CleanDiv // ", 2, Result::kLikeOperands, TORCHLET_FORMULA(std::floor(quotient(a, b)))},
    {" mod Mod PythonMod % ", 2, Result::kLikeOperands, TORCHLET_FORMULA(a - (b * std::floor(quotient(a, b))))},
    {" pow Pow PowByNatural FloatPow ** ", 2, Result::kLikeOperands, TORCHLET_FORMULA(power(a, b))},
    {" neg ", 1, Result::kLikeOperands, TORCHLET_FORMULA(-a)},
    {" pos Integer Float ", 1, Result::kLikeOperands, TORCHLET_FORMULA(a)},
    {" abs Abs ", 1, Result::kLikeOperands, TORCHLET_FORMULA(std::abs(a))},
    {" sym_max Max max ", 2, Result::kLikeOperands, TORCHLET_FORMULA(a > b ? a : b)},
    {" sym_min Min min ", 2, Result::kLikeOperands, TORCHLET_FORMULA(a < b ? a : b)},
    {" and_ and ", 2, Result::kLikeOperands, TORCHLET_FORMULA(whole(a) & whole(b))},
    {" or_ or ", 2, Result::kLikeOperands, TORCHLET_FORMULA(whole(a) | whole(b))},
    {" lshift ", 2, Result::kInt, TORCHLET_FORMULA(a* power(2, b))},
    {" rshift ", 2, Result::kInt, TORCHLET_FORMULA(std::floor(a / power(2, b)))},
    {" eq == ", 2, Result::kBool, TORCHLET_FORMULA(a == b)},
    {" ne != ", 2, Result::kBool, TORCHLET_FORMULA(a != b)},
    {" lt < ", 2, Result::kBool, TORCHLET_FORMULA(a < b)},
    {" le <= ", 2, Result::kBool, TORCHLET_FORMULA(a <= b)},
    {" gt > ", 2, Result::kBool, TORCHLET_FORMULA(a > b)},
    {" ge >= ", 2, Result::kBool, TORCHLET_FORMULA(a >= b)},
    {" sym_not not ", 1, Result::kBool, TORCHLET_FORMULA(a == 0)},
    {" sym_ite ", 3, Result::kLikeOperands, TORCHLET_FORMULA(a != 0 ? b : c)},
    {" sym_float float ToFloat ", 1, Result::kFloat, TORCHLET_FORMULA(a)},
    {" _sym_sqrt sym_sqrt sqrt OpaqueUnaryFn_sqrt ", 1, Result::kFloat, TORCHLET_FORMULA(std::sqrt(a))},
    {" trunc sym_int int TruncToInt ", 1, Result::kInt, TORCHLET_FORMULA(std::trunc(a))},
    {" floor FloorToInt ", 1, Result::kInt, TORCHLET_FORMULA(std::floor(a))},
    {" ceil ceiling CeilToInt ", 1, Result::kInt, TORCHLET_FORMULA(std::ceil(a))},
    {" round RoundToInt ", 1, Result::kInt, TORCHLET_FORMULA(std::nearbyint(a))},
});

}  // namespace

const ScalarOperator* ScalarOperator::find(std::string_view name) {
  const std::string word = format(" {} ", name);
  for (const ScalarOperator& known : kOperators) {
    if (std::string_view(known.names).find(word) != std::string_view::npos) return &known;
  }
  return nullptr;
}

Value ScalarOperator::apply(std::span<const Value> operands) const {
  std::array<double, 3> numbers{};
  bool has_float = false;
  bool all_bool = true;
  for (size_t at = 0; at < arity; ++at) {
    numbers[at] = operands[at].to_double();
    has_float |= operands[at].kind() == Value::Kind::kFloat;
    all_bool &= operands[at].kind() == Value::Kind::kBool;
  }
  const double value = compute(numbers[0], numbers[1], numbers[2]);
  const bool follows = result == Result::kLikeOperands;
  if (result == Result::kBool || (follows && all_bool && (value == 0 || value == 1))) return value != 0;
  if (result == Result::kFloat || (follows && (has_float || value != std::trunc(value)))) return value;

  // A bound such as the end of an open slice may be huge, and still not matter to a minimum.
  constexpr double kExactLimit = 0x1p53;
  const bool is_exact =
      std::max(std::abs(numbers[0]), std::abs(numbers[1])) < kExactLimit || value == numbers[0] || value == numbers[1];
  TORCHLET_CHECK(is_exact && std::abs(value) < kExactLimit, "a Python int must stay below 2^53; use an int64 tensor");
  return whole(value);
}

}  // namespace torchlet::graph
