#include "tensor/value.h"

#include <algorithm>

namespace torchlet {
namespace {

template <class Contents>
struct Boxed final : Shared {
  explicit Boxed(Contents contents) : contents(std::move(contents)) {}
  Contents contents;
};

template <class Contents>
Ref<Shared> box(Contents contents) {
  return make_ref<Boxed<Contents>>(std::move(contents));
}

template <class Contents>
const Contents& unbox(const Ref<Shared>& object) {
  return static_cast<const Boxed<Contents>&>(*object).contents;
}

}  // namespace

Value::Value(Scalar scalar) : kind_(static_cast<Kind>(scalar.kind())) {
  if (scalar.kind() >= Scalar::Kind::kWhole) {
    real_ = scalar.to<double>();
  } else {
    integer_ = scalar.to<int64_t>();
  }
}

Value::Value(Tensor tensor) : kind_(tensor.defined() ? Kind::kTensor : Kind::kNone), object_(std::move(tensor.view_)) {}

Value::Value(std::string_view text) : kind_(Kind::kString), object_(box(std::string(text))) {}

Value::Value(const Dims& dims) : Value(Values(dims.begin(), dims.end())) {}

Value::Value(const Tensors& tensors) : Value(Values(tensors.begin(), tensors.end())) {}

Value::Value(Values items, Kind kind) : kind_(kind), object_(box(std::move(items))) {}

Value::Value(Entries entries) : kind_(Kind::kDict), object_(box(std::move(entries))) {}

Value Value::list(std::initializer_list<Value> items) { return Value(Values(items)); }

void Value::expect(bool matches, const char* expected) const {
  if (!matches) [[unlikely]]
    fail<ErrorKind::kType>("expected {}, got {}", expected, describe());
}

Scalar Value::to_scalar() const {
  expect(is_scalar(), "a number");
  if (kind_ == Kind::kFloat) return real_;
  if (kind_ == Kind::kBool) return integer_ != 0;
  return kind_ == Kind::kWhole ? Scalar::whole(real_) : Scalar(integer_);
}

bool Value::to_bool() const {
  expect(kind_ == Kind::kBool, "a boolean");
  return integer_ != 0;
}

int64_t Value::to_int() const {
  expect(is_int(), "an integer");
  return kind_ == Kind::kWhole ? convert_element<int64_t>(real_) : integer_;
}

double Value::to_double() const { return to_scalar().to<double>(); }

Tensor Value::to_tensor() const {
  expect(is_tensor() || is_none(), "a tensor");
  return Tensor(static_cast<Tensor::View*>(object_.get()));
}

std::string_view Value::to_string() const {
  expect(is_string(), "a string");
  return unbox<std::string>(object_);
}

DType Value::to_dtype() const {
  const std::optional<DType> dtype = is_string() ? find_dtype(to_string()) : std::nullopt;
  if (!dtype) fail<ErrorKind::kType>("dtype must be one of {}, got {}", dtype_names(), describe());
  return *dtype;
}

Dims Value::to_dims() const {
  Dims dims;
  if (is_int()) {
    dims.push_back(to_int());
  } else if (!is_none()) {
    for (const Value& item : items()) dims.push_back(item.to_int());
  }
  return dims;
}

Tensors Value::to_tensors() const {
  Tensors tensors;
  if (is_none()) return tensors;
  tensors.reserve(items().size());
  for (const Value& item : items()) tensors.push_back(item.to_tensor());
  return tensors;
}

std::span<const Value> Value::items() const {
  expect(is_list() || kind_ == Kind::kPacked, "an array");
  return unbox<Values>(object_);
}

const Entries& Value::entries() const {
  expect(is_dict(), "an object");
  return unbox<Entries>(object_);
}

const Value* Value::find(std::string_view key) const {
  for (const auto& [name, value] : entries()) {
    if (name == key) return &value;
  }
  return nullptr;
}

bool Value::operator==(const Value& other) const {
  if (is_scalar() && other.is_scalar()) return to_double() == other.to_double();
  if (kind_ != other.kind_) return false;
  if (is_string()) return to_string() == other.to_string();
  if (is_list()) return std::ranges::equal(items(), other.items());
  return object() == other.object();
}

std::string Value::repr() const {
  if (is_scalar()) return format("{}", to_scalar());
  if (is_none()) return "None";
  if (is_string()) return format("'{}'", to_string());
  if (!is_list()) return describe();

  std::string text;
  for (const Value& item : items()) append_item(text, item.repr());
  return format(items().size() == 1 ? "({},)" : "({})", text);
}

std::string Value::describe() const {
  constexpr size_t kMostItemsShown = 6;
  constexpr size_t kMostCharactersShown = 80;
  switch (kind_) {
    case Kind::kBool: return to_bool() ? "true" : "false";
    case Kind::kInt:
    case Kind::kWhole:
    case Kind::kFloat: return repr();
    case Kind::kNone: return "null";
    case Kind::kOmitted: return "undefined";
    case Kind::kTensor: return format("a tensor ({}, shape {})", to_tensor().dtype(), to_tensor().shape());
    case Kind::kString: return to_string().size() > kMostCharactersShown ? "a long string" : repr();
    case Kind::kPacked: return "a PackedSequence";
    case Kind::kDict: return "an object";
    case Kind::kModule: return "a module";
    case Kind::kForeign: return unbox<std::string>(object_);
    case Kind::kList: break;
  }
  if (items().size() > kMostItemsShown) return format("an array of {} items", items().size());
  std::string text;
  for (const Value& item : items()) append_item(text, item.is_list() ? "an array" : item.describe());
  return format("[{}]", text);
}

}  // namespace torchlet
