#include "bindings/wire.h"

#include <emscripten/em_js.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <new>
#include <stdexcept>

#include "nn/layer.h"

// Gives the word of the request where the callback's result starts, or a negative number if it threw.
// clang-format off
EM_JS(int32_t, run_callback, (int32_t callback), { return Module['run_callback'](callback); });
// clang-format on

namespace torchlet::bindings {

Exchange exchange{.live_bytes = &Storage::live_bytes()};

namespace {

using Kind = Value::Kind;

constexpr size_t kWordBytes = sizeof(int32_t);

std::vector<int64_t> request;  // Of 64-bit items, for the alignment of numbers.
std::vector<int64_t> reply;

// The tags are `Value::Kind`, except that every JavaScript number but a small integer arrives as `kFloat`.
class Reader {
 public:
  explicit Reader(uint32_t start) : next_(exchange.request + start) {}

  Values read_list(size_t count) {
    Values items;
    items.reserve(count);
    while (items.size() < count) items.push_back(read());
    return items;
  }

 private:
  Value read() {
    const auto kind = static_cast<Kind>(next_[0]);
    const int32_t payload = next_[1];
    next_ += 2;
    switch (kind) {
      case Kind::kTensor: return tensor_at(payload);
      case Kind::kWhole: return Scalar::whole(payload);
      case Kind::kBool: return payload != 0;
      case Kind::kInt: return take<int64_t>();
      case Kind::kFloat: return to_number(take<double>());
      case Kind::kNone: return {};
      case Kind::kOmitted: return Value::omitted();
      case Kind::kString: return take_text(payload);
      case Kind::kForeign: return Value::foreign(take_text(payload));
      case Kind::kList:
      case Kind::kPacked: return Value(read_list(payload), kind);
      case Kind::kModule: return nn::module_value(module_at(payload));
      case Kind::kDict: break;
    }
    Entries entries;
    entries.reserve(payload);
    while (entries.size() < payload) {
      std::string key(read().to_string());
      entries.emplace_back(std::move(key), read());
    }
    return Value(std::move(entries));
  }

  static Scalar to_number(double number) {
    constexpr double kExactLimit = 0x1p53;
    return number == std::trunc(number) && std::abs(number) <= kExactLimit ? Scalar::whole(number) : Scalar(number);
  }

  template <class T>
  T take() {
    return *reinterpret_cast<const T*>(std::exchange(next_, next_ + 2));
  }

  std::string_view take_text(size_t bytes) {
    return {reinterpret_cast<const char*>(std::exchange(next_, next_ + ((bytes + 7) / 8 * 2))), bytes};
  }

  const int32_t* next_;
};

class Writer {
 public:
  explicit Writer(Identity identity) : identity_(identity) { reply.clear(); }

  void write(const Value& value) {
    switch (value.kind()) {
      case Kind::kTensor: write_tensor(value); break;
      case Kind::kBool: head(Kind::kBool, value.to_bool() ? 1 : 0); break;
      case Kind::kInt:
      case Kind::kWhole: write_int(value.to_int()); break;
      case Kind::kFloat:
        head(Kind::kFloat, 0);
        reply.push_back(std::bit_cast<int64_t>(value.to_double()));
        break;
      case Kind::kString: write_text(value.to_string()); break;
      case Kind::kList:
      case Kind::kPacked:
        head(value.kind(), value.items().size());
        for (const Value& item : value.items()) write(item);
        break;
      case Kind::kDict:
        head(Kind::kDict, value.entries().size());
        for (const auto& [key, item] : value.entries()) {
          write_text(key);
          write(item);
        }
        break;
      case Kind::kModule: write_module(nn::to_module(value)); break;
      case Kind::kNone: head(Kind::kNone, 0); break;
      case Kind::kOmitted:
      case Kind::kForeign: head(Kind::kOmitted, 0); break;
    }
    exchange.reply = reinterpret_cast<const int32_t*>(reply.data());
  }

  // JavaScript never learns of these handles if writing fails.
  void release_new_handles() const {
    for (const int32_t handle : new_handles_) {
      if (handle > 0) release_tensor(handle);
      if (handle < 0) release_module(-handle);
    }
  }

 private:
  static void head(Kind kind, size_t payload) {
    reply.push_back(static_cast<int64_t>(static_cast<uint64_t>(kind) | (uint64_t{payload} << 32U)));
  }

  void make_room_for_handle() { new_handles_.reserve(std::bit_ceil(std::max<size_t>(new_handles_.size() + 1, 4))); }

  void write_tensor(const Value& value) {
    const bool is_only_here = value.object()->references() == 1;
    Tensor tensor = value.to_tensor();
    const int32_t known = tensor.host_handle();
    make_room_for_handle();
    const int32_t handle = export_tensor(std::move(tensor), is_only_here ? Identity::kShared : identity_);
    if (handle != known) new_handles_.push_back(handle);
    head(Kind::kTensor, handle);
  }

  static void write_int(int64_t number) {
    const bool is_small = number == static_cast<int32_t>(number);
    head(is_small ? Kind::kWhole : Kind::kInt, static_cast<size_t>(number));
    if (!is_small) reply.push_back(number);
  }

  static void write_text(std::string_view text) {
    head(Kind::kString, text.size());
    const size_t start = reply.size();
    reply.resize(start + ((text.size() + 7) / 8));
    std::memcpy(reply.data() + start, text.data(), text.size());
  }

  // The class's name lets JavaScript wrap a module that it has not seen.
  void write_module(const nn::ModulePtr& module) {
    const nn::Layer* layer = module->as<nn::Layer>();
    const int32_t known = module->host_handle;
    make_room_for_handle();
    const int32_t handle = export_module(module);
    if (handle != known) new_handles_.push_back(-handle);
    head(Kind::kModule, handle);
    write_text(layer != nullptr ? layer->kind().name : module->name());
  }

  Identity identity_;
  // A module's is negated.
  Vector<int32_t> new_handles_;
};

void write_reply(const Value& value, Identity identity) {
  Writer writer(identity);
  try {
    writer.write(value);
  } catch (...) {
    writer.release_new_handles();
    throw;
  }
}

int32_t send_error(ErrorKind kind, std::string_view message) {
  // Nothing here allocates, since the error may be that memory has run out.
  constexpr size_t kLongest = 16 << 10;
  static std::array<char, kLongest> text;
  exchange.length = message.copy(text.data(), text.size());
  exchange.address = text.data();
  exchange.detail = static_cast<int32_t>(kind);
  return kFailed;
}

}  // namespace

void reserve_request(uint32_t words) {
  request.resize((words + 1) / 2);
  exchange.request = reinterpret_cast<int32_t*>(request.data());
  exchange.request_capacity = request.size() * sizeof(int64_t) / kWordBytes;
}

Values read_request(uint32_t start, uint32_t count) { return Reader(start).read_list(count); }

int32_t send(Value result, Identity identity) {
  if (result.is_tensor()) [[likely]] {
    Tensor tensor = std::exchange(result, {}).to_tensor();
    return export_tensor(std::move(tensor), identity);
  }
  if (result.kind() == Kind::kOmitted) return kNothing;
  write_reply(result, identity);
  return kInReply;
}

void reserve_reply(const Value& result) { write_reply(result, Identity::kShared); }

Value call_back(int32_t callback, ValueList arguments) {
  write_reply(Value(Values(arguments.begin(), arguments.end())), Identity::kFresh);
  const int32_t start = run_callback(callback);
  if (start < 0) throw CallbackFailed();
  return read_request(start, 1)[0];
}

int32_t send_current_error() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return send_error(error.kind(), error.what());
  } catch (const CallbackFailed&) {
    return kCallbackFailed;
  } catch (const std::bad_alloc&) {
    return send_error(ErrorKind::kRange, "out of memory");
  } catch (const std::length_error&) {
    return send_error(ErrorKind::kRange, "out of memory: a list is too long");
  } catch (const std::exception& error) {
    return send_error(ErrorKind::kGeneral, error.what());
  }
}

}  // namespace torchlet::bindings
