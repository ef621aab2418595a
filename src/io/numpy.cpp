#include "io/numpy.h"

#include <bit>
#include <cstdlib>

#include "io/elements.h"
#include "io/python_builtins.h"
#include "ops/layout.h"
#include "ops/view.gen.h"

namespace torchlet::io {
namespace {

struct ArrayType {
  /// Such as `<f4`: the byte order, the kind and the size.
  std::string_view descriptor;
  Dims shape;
  bool is_column_major = false;
};

Value read_array(const ArrayType& type, Region region, int64_t skipped = 0) {
  std::optional<Encoding> encoding;
  if (!type.descriptor.empty()) encoding = Encoding::find(Naming::kNumpy, type.descriptor.substr(1));
  if (!encoding) return unsupported("a NumPy array that is not of numbers");
  encoding->is_big_endian = type.descriptor[0] == '>';
  if (!type.is_column_major) return lazy_tensor(std::move(region), *encoding, type.shape, skipped);

  Dims reversed;
  for (const int64_t size : type.shape) reversed.insert(0, size);
  return ops::reverse_dims(lazy_tensor(std::move(region), *encoding, reversed, skipped));
}

// The header is a Python dict with three known keys. Gives what follows the key, up to the end of the header.
std::string_view header_field(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.rfind(key));
  const size_t start = colon != std::string_view::npos ? header.find_first_not_of(' ', colon + 1) : colon;
  check_intact(start != std::string_view::npos, "its .npy header lacks a field");
  return header.substr(start);
}

// The text ends in a null. Python 2 put an L after each size.
Dims parse_shape(std::string_view text) {
  Dims shape;
  for (const char* next = text.data(); *next != ')';) {
    char* end = nullptr;
    const int64_t size = std::strtoll(next, &end, 10);
    if (end != next) shape.push_back(size);
    check_intact(end != next || std::string_view("(, L").find(*next) != std::string_view::npos,
                 "its .npy header has no shape");
    next = end != next ? end : next + 1;
  }
  return shape;
}

std::string pickled_descriptor(const Pickled& dtype) {
  if (dtype.state == nullptr || dtype.name() != "numpy.dtype") return {};
  return format("{}{}", dtype.state->item(1).value.to_string(), dtype.argument(0).value.to_string());
}

Value read_pickled_array(const Pickled& dtype, const Dims& shape, bool is_column_major, const Pickled& data) {
  const Ref<File> file = File::owning(bytes_of(data).value_or(""));
  return read_array({pickled_descriptor(dtype), shape, is_column_major}, Region::of(file, 0, file->size()));
}

Value read_pickled_scalar(const Pickled& dtype, const Pickled& data) {
  Value array = read_pickled_array(dtype, {}, false, data);
  if (!array.is_tensor()) return array;
  // A float32 tensor would round this.
  if (pickled_descriptor(dtype) == "<f8")
    return std::bit_cast<double>(File::owning(*bytes_of(data))->read_integer(0, 8));

  const Tensor tensor = array.to_tensor();
  if (tensor.dtype() == DType::kComplex64) return array;
  if (tensor.dtype() == DType::kFloat32) return *tensor.data<float>();
  const int64_t integer = ops::Dense<int64_t>(tensor)[0];
  return tensor.dtype() == DType::kBool ? Value(integer != 0) : Value(integer);
}

}  // namespace

Value read_npy(const Region& region) {
  RegionReader reader(region);
  const std::string start = reader.read_text(kNpyMagic.size() + 2);
  check_intact(start.starts_with(kNpyMagic), "one of its .npy entries is not an array");

  const size_t length_bytes = start[kNpyMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  reader.read(&length, length_bytes);
  const std::string header = reader.read_text(length);

  const std::string_view quoted = header_field(header, "descr");
  const ArrayType type = {quoted.substr(1, quoted.find(quoted[0], 1) - 1), parse_shape(header_field(header, "shape")),
                          header_field(header, "fortran_order").starts_with('T')};
  return read_array(type, region, int64_t{length} + start.size() + length_bytes);
}

Value read_npz(const Zip& archive) {
  constexpr std::string_view kExtension = ".npy";
  Entries arrays;
  for (const Region& entry : archive.entries()) {
    if (!entry.name.ends_with(kExtension) || entry.name.starts_with("__MACOSX/")) continue;
    arrays.emplace_back(entry.name.substr(0, entry.name.size() - kExtension.size()), read_npy(entry));
  }
  return Value(std::move(arrays));
}

std::optional<Value> read_pickled_numpy(const Pickled& call) {
  const std::string_view name = call.name();
  if (!name.starts_with("numpy.")) return std::nullopt;
  if (name == "numpy.dtype") return call.argument(0).value;
  if (name.ends_with(".scalar")) return read_pickled_scalar(call.argument(0), call.argument(1));

  if (name.ends_with("._reconstruct") && call.state != nullptr) {
    const Pickled& state = *call.state;
    const bool is_column_major = state.item(3).value == Value(true);
    return read_pickled_array(state.item(2), dims_of(state.item(1)), is_column_major, state.item(4));
  }
  if (!name.ends_with("._frombuffer")) return std::nullopt;

  const Value& order = call.argument(3).value;
  Value array = read_pickled_array(call.argument(1), dims_of(call.argument(2)), order == Value("F"), call.argument(0));
  const bool is_permuted = array.is_tensor() && order == Value("K") && call.arguments->items.size() > 4;
  return is_permuted ? Value(ops::permute(array.to_tensor(), dims_of(call.argument(4)))) : array;
}

}  // namespace torchlet::io
