#include "io/python_objects.h"

#include <algorithm>

#include "io/limits.h"
#include "io/numpy.h"
#include "io/python_builtins.h"
#include "io/torch_save.h"
#include "ops/arithmetic.gen.h"
#include "ops/complex.gen.h"
#include "ops/copy.gen.h"
#include "ops/view.gen.h"

namespace torchlet::io {
namespace {

using Kind = Pickled::Kind;

bool is_scripted(const Pickled& object) {
  return object.kind == Kind::kCall && object.name().starts_with("__torch__.");
}

// Before PyTorch 0.4, a parameter's tensor was the first part of its state.
bool is_old_variable(const Pickled& object) {
  const std::string_view name = object.name();
  return (name == "torch.nn.parameter.Parameter" || name == "torch.autograd.variable.Variable") &&
         object.state != nullptr && object.state->items.size() == 5;
}

// A view may be flagged as negated or conjugated, with its storage left as it was.
Tensor with_flags_applied(Tensor tensor, const Pickled& flags) {
  if (flags.find("neg") != nullptr) tensor = ops::neg(tensor);
  if (flags.find("conj") == nullptr) return tensor;
  tensor = ops::clone(tensor);
  ops::copy_(ops::imag(tensor), ops::neg(ops::imag(tensor)));
  return tensor;
}

// The pickle counts a storage in elements of its class, which for an untyped storage are not the tensor's.
void check_count(const Pickled& identifier, const Storage& storage, Encoding encoding) {
  const int64_t stored_bytes = encoding.bytes_for({storage.size() / element_size(encoding.dtype)});
  const int64_t described_bytes =
      storage_encoding(identifier.item(1)).value_or(encoding).bytes_for({identifier.item(4).value.to_int()});
  if (stored_bytes == described_bytes - (described_bytes % encoding.size)) return;
  fail_damaged(format("storage {} should have {} bytes, but has {}", identifier.item(2).value.repr(), described_bytes,
                      stored_bytes));
}

// An object is converted once, but JavaScript gets a copy for each reference. So this records what a copy costs.
struct Reading final : Shared {
  Value value;
  int64_t cost = 0;
  int height = 0;
};

class Converter {
 public:
  explicit Converter(PickleContext& context) : context_(context) {}

  Value convert(Pickled& object) {
    if (object.kind == Kind::kPlain || object.kind == Kind::kGlobal) {
      spend_on(object.value.is_string() ? object.value.to_string() : "");
      return object.value;
    }
    if (const auto* known = static_cast<const Reading*>(object.reading.get())) {
      spend(known->cost + 1);
      reach(depth_ + known->height);
      return known->value;
    }

    const Ref<Reading> reading = make_ref<Reading>();
    object.reading = reading;
    const int64_t spent_before = spent_;
    const int deepest_outside = std::exchange(deepest_, 0);
    spend(1);
    reach(++depth_);
    reading->value = convert_afresh(object);
    --depth_;
    reading->cost = spent_ - spent_before;
    reading->height = deepest_ - depth_;
    reach(deepest_outside);
    return reading->value;
  }

 private:
  void spend(int64_t values) {
    spent_ += values;
    check_limit(spent_, kMostValues, "values");
  }

  void spend_on(std::string_view text) { spend(1 + (text.size() / (kMostTextBytes / kMostValues))); }

  void reach(int depth) {
    check_nesting(depth);
    deepest_ = std::max(deepest_, depth);
  }

  Value convert_afresh(const Pickled& object) {
    if (object.kind == Kind::kList) return to_list(object.items);
    if (object.kind == Kind::kDict) return to_dict(object.entries);
    if (object.kind == Kind::kPersistent) return whole_storage(object);
    if (const std::optional<std::string> bytes = bytes_of(object)) {
      spend_on(*bytes);
      return Tensor::from_bytes(std::as_bytes(std::span(*bytes)), {static_cast<int64_t>(bytes->size())}, DType::kUInt8);
    }

    if (is_old_variable(object)) return convert(object.state->item(0));
    if (std::optional<Value> tensor = to_tensor(object, *object.arguments)) return std::move(*tensor);
    if (std::optional<Value> array = read_pickled_numpy(object)) return std::move(*array);
    if (is_scripted(object)) return scripted_state_dict(object);
    if (object.state != nullptr) {
      spend(object.state->entries.size() / 2);  // For the search, since many objects could share one state.
      if (object.state->find("_parameters") != nullptr) return state_dict(*object.state);
    }
    return to_inert_data(object);
  }

  Value to_list(const Vector<Pickled*>& items) {
    Values values;
    for (Pickled* item : items) values.push_back(convert(*item));
    return Value(std::move(values));
  }

  std::string to_key(Pickled& object) {
    const Value key = convert(object);
    return key.is_string() ? std::string(key.to_string()) : key.repr();
  }

  Value to_dict(const Vector<Pickled*>& pairs) {
    Entries entries;
    for (size_t at = 0; at < pairs.size(); at += 2) entries.emplace_back(to_key(*pairs[at]), convert(*pairs[at + 1]));
    return Value(std::move(entries));
  }

  // An object of any other class is the first that it has of: entries, items, attributes and constructor arguments.
  Value to_inert_data(const Pickled& object) {
    const std::string_view name = object.name();
    if (!object.entries.empty() || name == "collections.OrderedDict" || name == "collections.defaultdict") {
      return to_dict(entries_of(&object));
    }
    if (!object.items.empty()) return to_list(object.items);

    if (object.state != nullptr) {
      // A class with `__slots__` gives its attributes as a pair of dicts.
      const Vector<Pickled*>& parts = object.state->items;
      if (parts.size() != 2 || parts[1]->kind != Kind::kDict) return convert(*object.state);
      if (parts[0]->kind != Kind::kDict && !parts[0]->value.is_none()) return convert(*object.state);
      Vector<Pickled*> attributes = parts[0]->entries;
      for (Pickled* part : parts[1]->entries) attributes.push_back(part);
      return to_dict(attributes);
    }

    const Vector<Pickled*>& arguments = object.arguments->items;
    if (arguments.size() == 1 || name == "torch.jit._pickle.restore_type_tag") return convert(object.argument(0));
    return arguments.empty() ? to_dict({}) : to_list(arguments);
  }

  // The identifier is ('storage', class, key, device, count), and in old files then (key, offset, count) for a part.
  Value whole_storage(const Pickled& persistent, std::optional<Encoding> encoding = std::nullopt) {
    const Pickled& identifier = *persistent.arguments;
    if (identifier.kind == Kind::kPlain) return context_.persistent(identifier.key());
    // Old files also wrap each module's class, with its source text.
    if (identifier.item(0).value != Value("storage")) return convert(identifier.item(1));
    if (!encoding) encoding = storage_encoding(identifier.item(1));
    if (!encoding) return unsupported(identifier.item(1).name());

    const Ref<Storage> storage = context_.storage(identifier.item(2).key(), *encoding);
    check_count(identifier, *storage, *encoding);

    const bool is_part = identifier.items.size() > 5 && !identifier.item(5).items.empty();
    const int64_t offset = is_part ? identifier.item(5).item(1).value.to_int() : 0;
    return Tensor::over(storage, encoding->dtype, {(storage->size() / element_size(encoding->dtype)) - offset}, {1},
                        offset);
  }

  // The arguments are the storage, offset, shape, strides, requires_grad, hooks, a dtype if `has_dtype`, and flags.
  Value to_view(const Pickled& arguments, bool has_dtype) {
    std::optional<Encoding> encoding;
    if (has_dtype) {
      encoding = Encoding::find(Naming::kTorch, arguments.item(6).bare_name());
      if (!encoding) return unsupported(arguments.item(6).name());
    }
    Pickled& stored = arguments.item(0);
    Value elements = stored.kind == Kind::kPersistent ? whole_storage(stored, encoding) : convert(stored);
    if (elements.is_string()) return elements;
    check_intact(elements.is_tensor(), "one of its tensors has no storage");

    if (encoding && stored.kind != Kind::kPersistent) return unsupported(arguments.item(6).name());
    const Tensor view = view_of(elements.to_tensor(), dims_of(arguments.item(2)), dims_of(arguments.item(3)),
                                arguments.item(1).value.to_int());
    spend(arguments.items.back()->entries.size());
    return with_flags_applied(view, *arguments.items.back());
  }

  std::optional<Value> to_tensor(const Pickled& function, const Pickled& arguments) {
    if (!function.name().starts_with("torch.")) return std::nullopt;
    const std::string_view name = function.bare_name();
    if (name == "_rebuild_tensor" || name == "_rebuild_tensor_v2") return to_view(arguments, false);
    if (name == "_rebuild_tensor_v3") return to_view(arguments, true);
    if (name == "Parameter" || name.starts_with("_rebuild_parameter") || name.starts_with("_rebuild_device_tensor")) {
      return convert(arguments.item(0));
    }
    if (name.starts_with("_rebuild_from_type")) {
      // A subclass, or a tensor with attributes, wraps the call that makes the plain tensor.
      reach(++depth_);
      std::optional<Value> inner = to_tensor(arguments.item(0), arguments.item(2));
      --depth_;
      return inner;
    }
    if (name == "_load_from_bytes") return read_pickled_storage(File::owning(bytes_of(arguments.item(0)).value_or("")));

    constexpr std::string_view kRebuild = "_rebuild_";
    if (name == "_rebuild_qtensor") return unsupported("a quantized tensor");
    if (name.starts_with(kRebuild)) return unsupported(name.substr(kRebuild.size()));
    return std::nullopt;
  }

  // Adds a tensor, or each entry of a child's state dict.
  void add_state(Entries& state, std::string_view name, const Value& value) {
    if (value.is_dict()) {
      for (const auto& [key, tensor] : value.entries()) {
        spend_on(name);
        state.emplace_back(format("{}.{}", name, key), tensor);
      }
    } else if (!value.is_none()) {
      state.emplace_back(std::string(name), value);
    }
  }

  Value state_dict(const Pickled& attributes) {
    NameIndex transient;
    if (const Pickled* names = attributes.find("_non_persistent_buffers_set")) {
      for (Pickled* name : contents_of(*names)->items) transient.set(to_key(*name), 0);
    }

    Entries state;
    for (const char* group : {"_parameters", "_buffers", "_modules"}) {
      const Vector<Pickled*> members = entries_of(attributes.find(group));
      for (size_t at = 0; at < members.size(); at += 2) {
        const std::string name = to_key(*members[at]);
        if (!transient.has(name)) add_state(state, name, convert(*members[at + 1]));
      }
    }
    return Value(std::move(state));
  }

  Value scripted_state_dict(const Pickled& module) {
    Entries state;
    const Vector<Pickled*> attributes = entries_of(module.state);
    for (size_t at = 0; at < attributes.size(); at += 2) {
      Pickled& attribute = *attributes[at + 1];
      const std::string name = to_key(*attributes[at]);
      const bool is_tensor = attribute.name().starts_with("torch._utils._rebuild");
      if (is_scripted(attribute) || (is_tensor && context_.is_state(module.name(), name))) {
        add_state(state, name, convert(attribute));
      }
    }
    return Value(std::move(state));
  }

  PickleContext& context_;
  int64_t spent_ = 0;
  int depth_ = 0;
  int deepest_ = 0;
};

}  // namespace

Value to_value(const Pickle& pickle, PickleContext& context) { return Converter(context).convert(pickle.root()); }

}  // namespace torchlet::io
