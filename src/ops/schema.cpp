#include "ops/schema.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "ops/copy.gen.h"

namespace torchlet {
namespace {

using Kind = Value::Kind;
using Passing = Argument::Passing;

bool is_number(const Value& value) { return value.is_scalar() && value.kind() != Kind::kBool; }

Value to_float(const Value& value) { return value.to_double(); }

bool fit_string(const Argument& argument, std::string_view text) {
  if ((argument.accepts & accepts::kString) != 0) {
    return argument.choices == nullptr ||
           std::string_view(argument.choices).find(format("'{}'", text)) != std::string_view::npos;
  }
  if ((argument.accepts & accepts::kDType) != 0) return find_dtype(text).has_value();
  return (argument.accepts & accepts::kDevice) != 0 && text == "cpu";
}

bool fit_list(const Argument& argument, const Value& value, Value& fitted) {
  const std::span<const Value> items = value.items();
  if ((argument.accepts & accepts::kList) != 0 ||
      ((argument.accepts & accepts::kInts) != 0 && std::ranges::all_of(items, &Value::is_int)) ||
      ((argument.accepts & accepts::kTensors) != 0 && std::ranges::all_of(items, &Value::is_tensor))) {
    fitted = value;
    return true;
  }
  if ((argument.accepts & accepts::kFloats) == 0 || !std::ranges::all_of(items, is_number)) return false;
  Values floats(items.size());
  std::ranges::transform(items, floats.begin(), to_float);
  fitted = Value(std::move(floats));
  return true;
}

// Puts `value` in the argument's own form, if it is acceptable.
bool fit(const Argument& argument, const Value& value, Value& fitted) {
  const auto allows = [&](uint16_t bits) { return (argument.accepts & bits) != 0; };
  bool fits = false;
  switch (value.kind()) {
    case Kind::kTensor: fits = allows(accepts::kTensor); break;
    case Kind::kNone: fits = allows(accepts::kNone); break;
    case Kind::kBool: fits = allows(accepts::kBool | accepts::kScalar); break;
    case Kind::kInt:
    case Kind::kWhole:
    case Kind::kFloat:
      fits = allows(accepts::kScalar) || (value.is_int() && allows(accepts::kInt));
      if (fits) break;
      if (allows(accepts::kFloat)) {
        fitted = to_float(value);
        return true;
      }
      if (!value.is_int() || !allows(accepts::kInts) || argument.length == 0) return false;
      fitted = Value(Values(argument.length, value));
      return true;
    case Kind::kString: fits = fit_string(argument, value.to_string()); break;
    case Kind::kList: return fit_list(argument, value, fitted);
    case Kind::kPacked: fits = allows(accepts::kPacked); break;
    case Kind::kDict: fits = allows(accepts::kDict); break;
    case Kind::kModule: fits = allows(accepts::kModule); break;
    case Kind::kOmitted:
    case Kind::kForeign: break;
  }
  if (fits) fitted = value;
  return fits;
}

std::string describe_accepted(const Argument& argument) {
  static constexpr std::array<const char*, 16> kNames = {"null",
                                                         "a boolean",
                                                         "an integer",
                                                         "a number",
                                                         "a number",
                                                         "a string",
                                                         "a tensor",
                                                         "a dtype",
                                                         "an array of integers",
                                                         "an array of numbers",
                                                         "an array of tensors",
                                                         "a PackedSequence",
                                                         "a module",
                                                         "an object",
                                                         "an array",
                                                         "'cpu' (Torchlet runs only there)"};
  std::string text = argument.length > 0 && (argument.accepts & accepts::kInt) == 0 ? "an integer" : "";
  for (unsigned index = 1; index <= kNames.size(); ++index) {
    const unsigned bit = index % kNames.size();  // Null reads best at the end.
    if ((argument.accepts & (1U << bit)) == 0) continue;
    std::string name = kNames[bit];
    if (1U << bit == accepts::kString && argument.choices != nullptr) name = format("one of {}", argument.choices);
    if (1U << bit == accepts::kDType) name = format("one of {}", dtype_names());
    append_item(text, name, " or ");
  }
  return text;
}

[[noreturn]] void fail_type(const Argument& argument, const Value& value) {
  fail<ErrorKind::kType>("argument '{}' must be {}, got {}", argument.name, describe_accepted(argument),
                         value.describe());
}

// One attempt to match a call to a signature. It builds no message unless asked, since most failures are only
// steps in the search for an overload.
class Binding {
 public:
  Binding(Signature signature, ValueList arguments) : signature_(signature), positional_(arguments) {
    if (arguments.empty() || !arguments.back().is_dict()) return;
    const size_t last = arguments.size() - 1;
    if (last < signature.size() && signature[last].passing == Passing::kEither &&
        (signature[last].accepts & accepts::kDict) != 0) {
      return;
    }
    named_ = &arguments.back();
    positional_ = arguments.first(last);
  }

  bool fill(Value* slots, bool explain) {
    size_t names_used = 0;
    for (const Argument& argument : signature_) {
      const Value* given = take_position(argument);
      if (named_ != nullptr && argument.passing != Passing::kHidden) [[unlikely]] {
        const Value* by_name = named_->find(argument.name);
        if (by_name != nullptr && given != nullptr) return refuse(explain, "argument '{}' was given twice", argument);
        names_used += by_name != nullptr ? 1 : 0;
        if (by_name != nullptr) given = by_name;
      }
      if (!fill_one(argument, given, slots, explain)) return false;
      ++progress_;
    }

    if (named_ != nullptr && names_used < named_->entries().size()) return explain && check_names();
    if (position_ == positional_.size()) return true;
    if (explain) {
      fail<ErrorKind::kType>("takes at most {} arguments by position, got {}; the arguments are {}", position_,
                             positional_.size(), names());
    }
    return false;
  }

  int progress() const { return progress_; }
  bool in_place() const { return in_place_; }

 private:
  const Value* take_position(const Argument& argument) {
    if (argument.passing == Passing::kVariadic) [[unlikely]]
      return take_rest(argument);
    if (argument.passing != Passing::kEither || position_ == positional_.size()) return nullptr;
    const Value& value = positional_[position_++];
    return value.kind() == Kind::kOmitted ? nullptr : &value;
  }

  // `view(2, 3)` is `view([2, 3])`; but in `index([2, 3])` the array is one of the items.
  const Value* take_rest(const Argument& argument) {
    const std::span<const Value> rest = positional_.subspan(std::exchange(position_, positional_.size()));
    const bool is_mixed = (argument.accepts & accepts::kList) != 0;
    if (rest.empty() && !is_mixed) return nullptr;
    if (rest.size() == 1 && rest[0].is_list() && !is_mixed) return rest.data();
    rest_ = Value(Values(rest.begin(), rest.end()));
    return &rest_;
  }

  bool fill_one(const Argument& argument, const Value* given, Value* slots, bool explain) {
    if (given == nullptr) {
      if (argument.default_kind == Kind::kOmitted) {
        return explain && check_names() && refuse(explain, "argument '{}' is missing", argument);
      }
      if (argument.slot >= 0) slots[argument.slot] = argument.default_value();
      return true;
    }

    Value unused;
    if (!fit(argument, *given, argument.slot >= 0 ? slots[argument.slot] : unused)) {
      if (explain) fail_type(argument, *given);
      return false;
    }
    if (argument.slot == Argument::kInPlace) in_place_ = given->to_bool();
    if (argument.slot != Argument::kDefaultOnly || argument.choices != nullptr) return true;
    if ((argument.accepts & accepts::kDevice) != 0 || *given == argument.default_value() || *given == false)
      return true;
    return refuse(explain, "argument '{}' is not supported: leave it out", argument);
  }

  static bool refuse(bool explain, const char* pattern, const Argument& argument) {
    if (explain) fail<ErrorKind::kType>(pattern, argument.name);
    return false;
  }

  // Throws if a name is unknown.
  bool check_names() const {
    if (named_ == nullptr) return true;
    for (const auto& [name, value] : named_->entries()) {
      if (std::ranges::none_of(signature_, [&](const Argument& argument) {
            return argument.passing != Passing::kHidden && name == argument.name;
          })) {
        fail<ErrorKind::kType>("unknown argument '{}'; the arguments are {}", name, names());
      }
    }
    return true;
  }

  std::string names() const {
    std::string text;
    for (const Argument& argument : signature_) {
      if (argument.passing == Passing::kHidden) continue;
      append_item(text, format(argument.passing == Passing::kByName ? "{{}}" : "{}", argument.name));
    }
    return format("({})", text);
  }

  Signature signature_;
  std::span<const Value> positional_;
  const Value* named_ = nullptr;
  Value rest_;
  size_t position_ = 0;
  int progress_ = 0;
  bool in_place_ = false;
};

// Constructs and destroys only the slots in use, which for most ops is a few.
class Slots {
 public:
  explicit Slots(size_t count) : count_(count) { std::uninitialized_default_construct_n(values_, count); }
  ~Slots() { std::destroy_n(values_, count_); }
  Slots(const Slots&) = delete;
  Slots& operator=(const Slots&) = delete;

  Value* data() { return values_; }

 private:
  size_t count_;
  union {
    Value values_[kMaxSlots];  // NOLINT(modernize-avoid-c-arrays): `std::array` would construct them all.
  };
};

Value run(const Overload& overload, void* target, const Value* slots, bool in_place) {
  Value result = overload.run(target, slots);
  if (overload.effect != Overload::Effect::kAssigns && !in_place) return result;
  Tensor computed = std::exchange(result, {}).to_tensor();
  return ops::assign(slots[overload.arguments[0].slot].to_tensor(), std::move(computed));
}

}  // namespace

bool try_bind(const Overload& overload, ValueList arguments, Value* slots) {
  Binding binding(overload.signature(), arguments);
  return binding.fill(slots, false) && !binding.in_place();
}

Value run_bound(const Overload& overload, const Value* slots) { return run(overload, overload.function, slots, false); }

Value Argument::default_value() const {
  switch (default_kind) {
    case Kind::kBool: return default_number != 0;
    case Kind::kInt: return static_cast<int64_t>(default_number);
    case Kind::kFloat: return default_number;
    case Kind::kString: return default_text;
    case Kind::kList: break;
    default: return {};
  }
  Values items;
  for (const char* text = default_text; *text != '\0';) {
    char* end = nullptr;
    items.emplace_back(std::strtol(text, &end, 10));
    text = *end == ',' ? end + 1 : end;
  }
  return Value(std::move(items));
}

Value Argument::convert(const Value& value) const {
  Value fitted;
  if (!fit(*this, value, fitted)) fail_type(*this, value);
  return fitted;
}

void bind_arguments(Signature signature, ValueList arguments, std::span<Value> slots) {
  Binding(signature, arguments).fill(slots.data(), true);
}

Value call(const Function& function, ValueList arguments, void* layer) {
  const Overload* closest = function.overloads;
  int most_progress = -1;
  for (const Overload& overload : std::span(function.overloads, function.overload_count)) {
    Slots slots(overload.slot_count);
    Binding binding(overload.signature(), arguments);
    if (binding.fill(slots.data(), false)) [[likely]] {
      return run(overload, layer != nullptr ? layer : overload.function, slots.data(), binding.in_place());
    }
    if (binding.progress() > most_progress) {
      most_progress = binding.progress();
      closest = &overload;
    }
  }

  Slots slots(closest->slot_count);
  Binding(closest->signature(), arguments).fill(slots.data(), true);
  fail<ErrorKind::kType>("the arguments fit no signature");
}

}  // namespace torchlet
