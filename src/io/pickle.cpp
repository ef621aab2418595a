#include "io/pickle.h"

#include <bit>
#include <cstdlib>

#include "io/limits.h"

namespace torchlet::io {
namespace {

using Kind = Pickled::Kind;
using Objects = Vector<Pickled*>;

// As Python's `pickletools` names them.
enum class Opcode : uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kPop = '0',
  kPopMark = '1',
  kDup = '2',
  kBinBytes = 'B',
  kShortBinBytes = 'C',
  kBinFloat = 'G',
  kInt = 'I',
  kBinInt = 'J',
  kBinInt1 = 'K',
  kLong = 'L',
  kBinInt2 = 'M',
  kNone = 'N',
  kBinPersId = 'Q',
  kReduce = 'R',
  kBinString = 'T',
  kShortBinString = 'U',
  kBinUnicode = 'X',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kAppends = 'e',
  kBinGet = 'h',
  kLongBinGet = 'j',
  kObj = 'o',
  kBinPut = 'q',
  kLongBinPut = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDict = '}',
  kProto = 0x80,
  kNewObj,
  kExt1,
  kExt2,
  kExt4,
  kTuple1,
  kTuple2,
  kTuple3,
  kNewTrue,
  kNewFalse,
  kLong1,
  kLong4,
  kShortBinUnicode,
  kBinUnicode8,
  kBinBytes8,
  kEmptySet,
  kAddItems,
  kFrozenSet,
  kNewObjEx,
  kStackGlobal,
  kMemoize,
  kFrame,
  kByteArray8,
  kNextBuffer,
  kReadOnlyBuffer,
};

// Little-endian two's complement. Past int64, it gives the nearest float.
Value long_integer(std::string_view bytes) {
  int64_t exact = !bytes.empty() && static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
  auto rounded = static_cast<double>(exact);
  for (size_t at = bytes.size(); at-- > 0;) {
    exact = static_cast<int64_t>((static_cast<uint64_t>(exact) << 8U) | static_cast<uint8_t>(bytes[at]));
    rounded = bytes.size() - at <= sizeof(exact) ? exact : (rounded * 256) + static_cast<uint8_t>(bytes[at]);
  }
  return bytes.size() <= sizeof(exact) ? Value(exact) : Value(rounded);
}

class Machine {
 public:
  Machine(File& file, int64_t& position, Vector<Ref<Pickled>>& objects)
      : file_(file), position_(position), objects_(objects) {}

  Pickled* run() {
    for (;;) {
      const auto opcode = static_cast<Opcode>(integer(1));
      if (opcode == Opcode::kStop) return pop();
      if (!push_literal(opcode) && !build(opcode) && !keep_books(opcode)) {
        fail_damaged(format("byte {} of its pickle is not an opcode of protocols 2 to 5", position_ - 1));
      }
    }
  }

 private:
  bool push_literal(Opcode opcode) {
    switch (opcode) {
      case Opcode::kNone: push(Kind::kPlain); break;
      case Opcode::kNewTrue:
      case Opcode::kNewFalse: push_value(opcode == Opcode::kNewTrue); break;
      case Opcode::kBinInt: push_value(static_cast<int32_t>(integer(4))); break;
      case Opcode::kBinInt1:
      case Opcode::kBinInt2: push_value(integer(opcode == Opcode::kBinInt1 ? 1 : 2)); break;
      case Opcode::kLong1:
      case Opcode::kLong4: push_value(long_integer(counted_text(opcode == Opcode::kLong1 ? 1 : 4))); break;
      case Opcode::kInt:
      case Opcode::kLong: push_decimal(line()); break;
      case Opcode::kBinFloat: push_value(std::bit_cast<double>(__builtin_bswap64(integer(8)))); break;
      case Opcode::kShortBinUnicode:
      case Opcode::kShortBinString: push_text(Kind::kPlain, 1); break;
      case Opcode::kBinUnicode:
      case Opcode::kBinString: push_text(Kind::kPlain, 4); break;
      case Opcode::kBinUnicode8: push_text(Kind::kPlain, 8); break;
      case Opcode::kShortBinBytes: push_text(Kind::kBytes, 1); break;
      case Opcode::kBinBytes: push_text(Kind::kBytes, 4); break;
      case Opcode::kBinBytes8:
      case Opcode::kByteArray8: push_text(Kind::kBytes, 8); break;
      case Opcode::kEmptyTuple:
      case Opcode::kEmptyList:
      case Opcode::kEmptySet: push(Kind::kList); break;
      case Opcode::kEmptyDict: push(Kind::kDict); break;
      default: return false;
    }
    return true;
  }

  bool build(Opcode opcode) {
    switch (opcode) {
      case Opcode::kTuple1: push_list(1); break;
      case Opcode::kTuple2: push_list(2); break;
      case Opcode::kTuple3: push_list(3); break;
      case Opcode::kTuple:
      case Opcode::kFrozenSet: push_list(count_since_mark()); break;
      case Opcode::kAppend: add_to_container(&Pickled::items, 1); break;
      case Opcode::kAppends:
      case Opcode::kAddItems: add_to_container(&Pickled::items, count_since_mark()); break;
      case Opcode::kSetItem: add_to_container(&Pickled::entries, 2); break;
      case Opcode::kSetItems: add_to_container(&Pickled::entries, count_since_mark()); break;
      case Opcode::kGlobal: {
        const std::string module = line();
        push_global(module, line());
        break;
      }
      case Opcode::kStackGlobal: {
        const Pickled* name = pop();
        push_global(pop()->value.to_string(), name->value.to_string());
        break;
      }
      case Opcode::kExt1: push_global("extension", format("{}", integer(1))); break;
      case Opcode::kExt2:
      case Opcode::kExt4: push_global("extension", format("{}", integer(opcode == Opcode::kExt2 ? 2 : 4))); break;
      case Opcode::kObj:
        push_list(count_since_mark() - 1);
        push_call();
        break;
      case Opcode::kNewObjEx: pop(); [[fallthrough]];  // Keyword arguments, which the state repeats.
      case Opcode::kNewObj:
      case Opcode::kReduce: push_call(); break;
      case Opcode::kBuild: {
        Pickled* state = pop();
        top()->state = state;
        break;
      }
      case Opcode::kBinPersId: {
        Pickled* identifier = pop();
        push(Kind::kPersistent).arguments = identifier;
        break;
      }
      default: return false;
    }
    return true;
  }

  bool keep_books(Opcode opcode) {
    constexpr uint64_t kNewestProtocol = 5;
    switch (opcode) {
      case Opcode::kProto: check_intact(integer(1) <= kNewestProtocol, "its pickle's protocol is above 5"); break;
      case Opcode::kFrame:
        file_.check_range(position_ + 8, file_.read_integer(position_, 8));
        position_ += 8;
        break;
      case Opcode::kReadOnlyBuffer: break;
      case Opcode::kMark: marks_.push_back(stack_.size()); break;
      case Opcode::kPop: pop(); break;
      case Opcode::kPopMark: take(count_since_mark()); break;
      case Opcode::kDup: stack_.push_back(top()); break;
      case Opcode::kMemoize: remember(memo_.size()); break;
      case Opcode::kBinPut:
      case Opcode::kLongBinPut: remember(integer(opcode == Opcode::kBinPut ? 1 : 4)); break;
      case Opcode::kBinGet:
      case Opcode::kLongBinGet: recall(integer(opcode == Opcode::kBinGet ? 1 : 4)); break;
      default: return false;
    }
    check_limit(stack_.size() + marks_.size(), kMostValues, "values");
    return true;
  }

  uint64_t integer(size_t bytes) { return file_.read_integer(std::exchange(position_, position_ + bytes), bytes); }

  std::string counted_text(size_t count_bytes) {
    const auto count = static_cast<int64_t>(integer(count_bytes));
    std::string text = file_.read_text(position_, count);
    position_ += count;
    return text;
  }

  std::string line() {
    std::string text;
    for (uint64_t byte = integer(1); byte != '\n'; byte = integer(1)) text += static_cast<char>(byte);
    return text;
  }

  Pickled& push(Kind kind) {
    check_limit(objects_.size(), kMostValues, "values");
    Pickled& object = *objects_.emplace_back(make_ref<Pickled>());
    object.kind = kind;
    stack_.push_back(&object);
    return object;
  }

  void push_value(Value value) { push(Kind::kPlain).value = std::move(value); }
  void push_text(Kind kind, size_t count_bytes) { push(kind).value = counted_text(count_bytes); }

  // Python 2 writes a 64-bit int as text, and protocol 1 a bool too.
  void push_decimal(const std::string& digits) {
    const bool is_bool = digits.size() == 2 && digits[0] == '0';
    push_value(is_bool ? Value(digits[1] == '1') : Value(std::strtoll(digits.c_str(), nullptr, 10)));
  }

  void push_global(std::string_view module, std::string_view name) {
    constexpr size_t kLongestName = 4096;
    check_intact(module.size() + name.size() < kLongestName, "its pickle has a class with an endless name");
    push(Kind::kGlobal).value = format("{}.{}", module, name);
  }

  void push_list(size_t count) {
    Objects items = take(count);
    push(Kind::kList).items = std::move(items);
  }

  void push_call() {
    const Objects parts = take(2);
    Pickled& call = push(Kind::kCall);
    call.callee = parts[0];
    call.arguments = parts[1];
  }

  void add_to_container(Objects Pickled::* part, size_t count) {
    check_intact(part == &Pickled::items || count % 2 == 0, "its pickle has a key with no value");
    for (Pickled* added : take(count)) (top()->*part).push_back(added);
  }

  void remember(uint64_t index) {
    // Python counts up from 0 or 1, so the memo never outgrows the pickle.
    check_intact(index <= position_ + UINT8_MAX, "its pickle's memo is out of order");
    check_limit(index, kMostValues, "values");
    while (index >= memo_.size()) memo_.push_back(nullptr);
    memo_[index] = top();
  }

  void recall(uint64_t index) {
    check_intact(index < memo_.size() && memo_[index] != nullptr, "its pickle refers to an object that it lacks");
    stack_.push_back(memo_[index]);
  }

  void check_stack(size_t count) const { check_intact(count <= stack_.size(), "its pickle is out of order"); }

  Pickled* top() const {
    check_stack(1);
    return stack_.back();
  }

  Pickled* pop() { return take(1)[0]; }

  Objects take(size_t count) {
    check_stack(count);
    Objects taken(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.erase(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    return taken;
  }

  // Also removes the mark.
  size_t count_since_mark() {
    check_stack(marks_.empty() ? SIZE_MAX : marks_.back());
    const size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  File& file_;
  int64_t& position_;
  Vector<Ref<Pickled>>& objects_;
  Objects stack_;
  Objects memo_;
  Vector<size_t> marks_;
};

}  // namespace

std::string_view Pickled::name() const {
  const Pickled* named = kind == Kind::kCall ? callee : this;
  return named->kind == Kind::kGlobal ? named->value.to_string() : std::string_view();
}

std::string Pickled::key() const { return value.is_string() ? std::string(value.to_string()) : value.repr(); }

Pickled& Pickled::item(size_t index) const {
  check_intact(index < items.size(), "its pickle describes an object with too few fields");
  return *items[index];
}

Pickled& Pickled::argument(size_t index) const {
  if (arguments == nullptr) fail_damaged("its pickle has a plain value where an object belongs");
  return arguments->item(index);
}

Pickled* Pickled::find(std::string_view key) const {
  for (size_t at = 0; at < entries.size(); at += 2) {
    const Value& own = entries[at]->value;
    if (own.is_string() && own.to_string() == key) return entries[at + 1];
  }
  return nullptr;
}

Pickle::Pickle(File& file, int64_t& position) : root_(Machine(file, position, objects_).run()) {}

}  // namespace torchlet::io
