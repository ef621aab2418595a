#include "graph/formula.h"

#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>

namespace torchlet::graph {

// Precedence climbing. Any mistake sets `has_failed_` and empties the text, which ends every loop.
class Formula::Parser {
 public:
  Parser(std::string_view text, const Variables& variables) : text_(text), variables_(variables) {}

  std::optional<Formula> parse_all() {
    Formula formula = parse(0);
    return has_failed_ || !text_.empty() ? std::nullopt : std::optional(std::move(formula));
  }

 private:
  static constexpr int kMostTerms = 512;
  static constexpr int kNotPrecedence = 3;
  static constexpr int kComparisonPrecedence = 4;
  static constexpr int kSignPrecedence = 7;

  Formula give_up() {
    has_failed_ = true;
    text_ = {};
    return Formula(0);
  }

  bool take(std::string_view token) {
    while (text_.starts_with(' ')) text_.remove_prefix(1);
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  // More than two operands fold from the left, as SymPy's `Add` and `Max` do.
  Formula apply(std::string_view name, std::vector<Formula> operands) {
    Formula call(0);
    call.operator_ = ScalarOperator::find(name.substr(name.rfind('.') + 1));
    if (call.operator_ == nullptr) return give_up();
    if (call.operator_->arity == 2 && operands.size() > 2) {
      Formula last = std::move(operands.back());
      operands.pop_back();
      operands = {apply(name, std::move(operands)), std::move(last)};
    }
    if (operands.size() != call.operator_->arity) return give_up();
    if (name == "Integer") return std::move(operands[0]);
    if (name == "neg" && operands[0].is_constant()) return Formula(-operands[0].constant_);
    call.operands_ = std::move(operands);
    return call;
  }

  Formula parse(int least_precedence) {
    // A token comes before any that it starts with.
    static constexpr auto kInfix = std::to_array<std::pair<const char*, int>>({{"or", 1},
                                                                               {"and", 2},
                                                                               {"==", 4},
                                                                               {"!=", 4},
                                                                               {"<=", 4},
                                                                               {">=", 4},
                                                                               {"<", 4},
                                                                               {">", 4},
                                                                               {"+", 5},
                                                                               {"-", 5},
                                                                               {"**", 8},
                                                                               {"*", 6},
                                                                               {"//", 6},
                                                                               {"/", 6},
                                                                               {"%", 6}});
    if (++terms_ > kMostTerms) return give_up();

    Formula left = parse_operand();
    std::optional<Formula> compared;
    for (size_t at = 0; at < kInfix.size();) {
      const auto [token, precedence] = kInfix[at++];
      const std::string_view before = text_;
      if (!take(token)) continue;
      if (precedence < least_precedence) {
        text_ = before;
        break;
      }
      // Python reads `a <= b <= c` as `a <= b and b <= c`.
      Formula right = parse(precedence + 1);
      const bool compares = precedence == kComparisonPrecedence;
      left = compares && compared ? apply("and", {std::move(left), apply(token, {*compared, right})})
                                  : apply(token, {std::move(left), right});
      compared = compares ? std::optional(std::move(right)) : std::nullopt;
      at = 0;
    }
    return left;
  }

  Formula parse_operand() {
    if (take("not ")) return apply("not", {parse(kNotPrecedence)});
    if (take("-")) return apply("neg", {parse(kSignPrecedence)});
    if (take("(")) {
      Formula inner = parse(0);
      return take(")") ? inner : give_up();
    }
    if (take("Symbol('")) {
      const std::string_view name = text_.substr(0, text_.find('\''));
      text_.remove_prefix(std::min(text_.find(')'), text_.size()));
      return take(")") ? variable(name) : give_up();
    }
    if (!text_.empty() && text_[0] >= '0' && text_[0] <= '9') {
      const std::string digits(text_.substr(0, 32));
      char* end = nullptr;
      const double number = std::strtod(digits.c_str(), &end);
      text_.remove_prefix(static_cast<size_t>(end - digits.c_str()));
      return Formula(number);
    }
    return parse_name();
  }

  // A name runs on through attributes, subscripts and empty calls.
  Formula parse_name() {
    size_t end = 0;
    while (end < text_.size()) {
      const char next = text_[end];
      if (next == '[' || text_.substr(end).starts_with("()")) {
        end = std::min(text_.find(next == '[' ? ']' : ')', end), text_.size() - 1) + 1;
      } else if (std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_' || next == '.') {
        ++end;
      } else {
        break;
      }
    }
    const std::string_view name = text_.substr(0, end);
    text_.remove_prefix(end);
    if (name == "True" || name == "False") return Formula(name == "True" ? 1 : 0);
    if (!take("(")) return variable(name);

    std::vector<Formula> operands;
    do {
      operands.push_back(parse(0));
    } while (take(","));
    return take(")") ? apply(name, std::move(operands)) : give_up();
  }

  Formula variable(std::string_view name) {
    Formula formula(0);
    formula.variable_ = variables_(name);
    return formula.variable_ >= 0 ? formula : give_up();
  }

  std::string_view text_;
  const Variables& variables_;
  int terms_ = 0;
  bool has_failed_ = false;
};

std::optional<Formula> Formula::parse(std::string_view text, const Variables& variables) {
  return Parser(text, variables).parse_all();
}

double Formula::evaluate(std::span<const double> variables) const {
  if (operator_ == nullptr) return is_variable() ? variables[variable_] : constant_;
  std::array<double, 3> values{};
  for (size_t at = 0; at < operands_.size(); ++at) values[at] = operands_[at].evaluate(variables);
  return operator_->compute(values[0], values[1], values[2]);
}

int Formula::find_unknown(std::span<const double> variables) const {
  int unknown = is_variable() && std::isnan(variables[variable_]) ? variable_ : -1;
  for (const Formula& operand : operands_) unknown = std::max(unknown, operand.find_unknown(variables));
  return unknown;
}

std::string Formula::print(std::span<const std::string> names) const {
  if (is_variable()) return names[variable_];
  if (is_constant()) return format("{}", convert_element<int64_t>(constant_));

  // The last of an operator's names is Python's.
  std::string_view name = operator_->names;
  name.remove_suffix(1);
  name.remove_prefix(name.rfind(' ') + 1);
  const bool is_infix = name[0] < 'A';
  std::string text;
  for (const Formula& operand : operands_) {
    const bool is_compound = is_infix && operand.operator_ != nullptr;
    append_item(text, format(is_compound ? "({})" : "{}", operand.print(names)),
                is_infix ? format(" {} ", name) : ", ");
  }
  return is_infix ? text : format("{}({})", name, text);
}

}  // namespace torchlet::graph
