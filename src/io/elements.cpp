#include "io/elements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "ops/copy.gen.h"

namespace torchlet::io {
namespace {

using Kind = Encoding::Kind;

struct NamedEncoding {
  /// In the order of `Naming`.
  std::array<const char*, 4> names;
  Encoding encoding;
};

// Each dtype's own encoding comes first.
constexpr auto kEncodings = std::to_array<NamedEncoding>({
    {{"float32", "FloatStorage", "F32", "f4"}, {DType::kFloat32, Kind::kFloat, 4}},
    {{"int64", "LongStorage", "I64", "i8"}, {DType::kInt64, Kind::kSigned, 8}},
    {{"int32", "IntStorage", "I32", "i4"}, {DType::kInt32, Kind::kSigned, 4}},
    {{"int8", "CharStorage", "I8", "i1"}, {DType::kInt8, Kind::kSigned, 1}},
    {{"uint8", "ByteStorage", "U8", "u1"}, {DType::kUInt8, Kind::kUnsigned, 1}},
    {{"bool", "BoolStorage", "BOOL", "b1"}, {DType::kBool, Kind::kUnsigned, 1}},
    {{"complex64", "ComplexFloatStorage", "C64", "c8"}, {DType::kComplex64, Kind::kFloat, 8}},
    {{"float16", "HalfStorage", "F16", "f2"}, {DType::kFloat32, Kind::kFloat, 2}},
    {{"bfloat16", "BFloat16Storage", "BF16"}, {DType::kFloat32, Kind::kBrainFloat, 2}},
    {{"float64", "DoubleStorage", "F64", "f8"}, {DType::kFloat32, Kind::kFloat, 8}},
    {{"int16", "ShortStorage", "I16", "i2"}, {DType::kInt32, Kind::kSigned, 2}},
    {{"uint16", nullptr, "U16", "u2"}, {DType::kInt32, Kind::kUnsigned, 2}},
    {{"uint32", nullptr, "U32", "u4"}, {DType::kInt64, Kind::kUnsigned, 4}},
    {{"uint64", nullptr, "U64", "u8"}, {DType::kInt64, Kind::kUnsigned, 8}},
    {{"complex32"}, {DType::kComplex64, Kind::kFloat, 4}},
    {{"complex128", "ComplexDoubleStorage", nullptr, "c16"}, {DType::kComplex64, Kind::kFloat, 16}},
    {{"float8_e4m3fn", nullptr, "F8_E4M3"}, {DType::kFloat32, Kind::kE4M3, 1}},
    {{"float8_e5m2", nullptr, "F8_E5M2"}, {DType::kFloat32, Kind::kE5M2, 1}},
    {{"float8_e4m3fnuz", nullptr, "F8_E4M3FNUZ"}, {DType::kFloat32, Kind::kE4M3Unsigned0, 1}},
    {{"float8_e5m2fnuz", nullptr, "F8_E5M2FNUZ"}, {DType::kFloat32, Kind::kE5M2Unsigned0, 1}},
});

// With its bits in a float's places, a half is 2^112 too small, subnormals included.
[[gnu::always_inline]] inline float from_half(uint16_t half) {
  const uint32_t magnitude = (half & 0x7fffU) << 13U;
  const uint32_t finite = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
  const uint32_t special = magnitude >= (0x7c00U << 13U) ? 0x7f800000U : 0;
  return std::bit_cast<float>(finite | special | ((half & 0x8000U) << 16U));
}

float from_float8(uint8_t bits, Kind kind) {
  if (kind == Kind::kE5M2) return from_half(bits << 8U);
  if (kind == Kind::kE4M3 ? (bits & 0x7fU) == 0x7f : bits == 0x80) return NAN;

  const int fraction_bits = kind == Kind::kE5M2Unsigned0 ? 2 : 3;
  const int bias = kind == Kind::kE4M3 ? 7 : 1 << (6 - fraction_bits);
  const int exponent = (bits & 0x7f) >> fraction_bits;
  const int fraction = (bits & ((1 << fraction_bits) - 1)) + (exponent > 0 ? 1 << fraction_bits : 0);
  const float magnitude = std::ldexp(static_cast<float>(fraction), std::max(exponent, 1) - bias - fraction_bits);
  return bits >= 0x80 ? -magnitude : magnitude;
}

template <class From, class To, class Convert>
void convert_each(const std::byte* from, std::byte* to, size_t count, Convert convert) {
  const auto* __restrict inputs = reinterpret_cast<const From*>(from);
  auto* __restrict outputs = reinterpret_cast<To*>(to);
  for (size_t at = 0; at < count; ++at) outputs[at] = convert(inputs[at]);
}

// Converts `count` numbers of `width` bytes, where a complex element is two numbers.
void convert(Encoding encoding, size_t width, const std::byte* from, std::byte* to, size_t count) {
  const Kind kind = encoding.kind;
  if (encoding.dtype == DType::kBool) {
    convert_each<uint8_t, bool>(from, to, count, [](uint8_t byte) { return byte != 0; });
  } else if (is_integral(encoding.dtype)) {
    const size_t wider = element_size(encoding.dtype);
    for (; count > 0; --count, from += width, to += wider) {
      const bool has_top_bit = from[width - 1] >= std::byte{0x80};
      TORCHLET_CHECK(!has_top_bit || kind == Kind::kSigned || width < wider, "a uint64 element does not fit int64");
      const std::byte extension{static_cast<uint8_t>(has_top_bit && kind == Kind::kSigned ? 0xff : 0)};
      for (size_t at = 0; at < wider; ++at) to[at] = at < width ? from[at] : extension;
    }
  } else if (kind == Kind::kBrainFloat) {
    convert_each<uint16_t, uint32_t>(from, to, count, [](uint32_t bits) { return bits << 16U; });
  } else if (width == 1) {
    convert_each<uint8_t, float>(from, to, count, [=](uint8_t bits) { return from_float8(bits, kind); });
  } else if (width == 2) {
    convert_each<uint16_t, float>(from, to, count, [](uint16_t bits) { return from_half(bits); });
  } else if (width == 4) {
    std::memcpy(to, from, count * width);
  } else {
    convert_each<double, float>(from, to, count, [](double value) { return static_cast<float>(value); });
  }
}

class StoredElements final : public Storage::Source {
 public:
  StoredElements(Region region, Encoding encoding, int64_t skipped)
      : region_(std::move(region)), encoding_(encoding), skipped_(skipped) {}

  void fill(std::byte* destination, size_t size) override {
    RegionReader reader(region_);
    reader.skip(skipped_);
    const size_t count = size / element_size(encoding_.dtype);
    read(reader, destination, count);
    reader.skip(region_.size - skipped_ - (int64_t{count} * encoding_.size));
  }

  bool can_seek() const { return region_.deflated_size == 0; }

  void fill_part(std::byte* destination, int64_t first, int64_t count) {
    // The checksum covers the whole region, so it takes a pass of its own, once.
    if (region_.crc != 0) RegionReader(region_).skip(region_.size);
    region_.crc = 0;
    const int64_t start = region_.offset + skipped_ + (first * encoding_.size);
    const Region part = Region::of(region_.file, start, count * encoding_.size);
    RegionReader reader(part);
    read(reader, destination, count);
  }

 private:
  void read(RegionReader& reader, std::byte* destination, size_t count) const {
    const size_t size = element_size(encoding_.dtype);
    const bool needs_check = encoding_.dtype == DType::kBool || (encoding_.kind == Kind::kUnsigned && size > 1);
    if (encoding_.size == size && !encoding_.is_big_endian && !needs_check) {
      reader.read(destination, count * size);
      return;
    }

    const size_t parts = encoding_.dtype == DType::kComplex64 ? 2 : 1;
    const size_t width = encoding_.size / parts;
    const size_t most = std::min(count, RegionReader::kBlockBytes / encoding_.size);
    const Buffer block(most * encoding_.size);
    for (size_t done = 0; done < count; done += most) {
      const size_t numbers = std::min(most, count - done) * parts;
      reader.read(block.data(), numbers * width);
      for (size_t at = 0; encoding_.is_big_endian && at < numbers; ++at) {
        std::reverse(block.data() + (at * width), block.data() + ((at + 1) * width));
      }
      convert(encoding_, width, block.data(), destination + (done * size), numbers);
    }
  }

  Region region_;
  Encoding encoding_;
  int64_t skipped_;
};

// The tensor's elements outside its lazy storage, or nothing if that is no cheaper than filling the storage.
Tensor read_apart(const Tensor& tensor) {
  Storage& storage = tensor.storage();
  auto* stored = dynamic_cast<StoredElements*>(storage.source());
  if (stored == nullptr || tensor.numel() == 0) return {};

  if (tensor.covers_storage()) {
    const Ref<Storage> own = make_ref<Storage>(storage.size());
    stored->fill(own->mutable_data(), own->size());
    return Tensor::over(own, tensor.dtype(), tensor.shape(), tensor.strides(), 0);
  }
  if (!tensor.is_contiguous() || !stored->can_seek()) return {};
  Tensor part = Tensor::empty(tensor.shape(), tensor.dtype());
  stored->fill_part(part.mutable_data<std::byte>(), tensor.offset(), tensor.numel());
  return part;
}

}  // namespace

std::optional<Encoding> Encoding::find(Naming naming, std::string_view name) {
  for (const auto& [names, encoding] : kEncodings) {
    const char* own = names[static_cast<size_t>(naming)];
    if (own != nullptr && name == own) return encoding;
  }
  return std::nullopt;
}

const char* Encoding::name_of(Naming naming, DType dtype) {
  const auto has_dtype = [=](const NamedEncoding& named) { return named.encoding.dtype == dtype; };
  return std::ranges::find_if(kEncodings, has_dtype)->names[static_cast<size_t>(naming)];
}

int64_t Encoding::bytes_for(const Dims& shape) const {
  int64_t bytes = size;
  for (const int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(bytes, length, &bytes)) fail_damaged(format("it has shape {}", shape));
  }
  return bytes;
}

Ref<Storage> lazy_storage(Region region, Encoding encoding, int64_t skipped) {
  const int64_t count = (region.size - skipped) / encoding.size;
  return make_ref<Storage>(count * element_size(encoding.dtype),
                           make_ref<StoredElements>(std::move(region), encoding, skipped));
}

Tensor lazy_tensor(Region region, Encoding encoding, const Dims& shape, int64_t skipped) {
  const int64_t needed = encoding.bytes_for(shape);
  TORCHLET_CHECK(needed == region.size - skipped,
                 "the file is incomplete (truncated) or damaged: shape {} needs {} bytes, got {}", shape, needed,
                 region.size - skipped);
  return Tensor::deferred(shape, encoding.dtype, make_ref<StoredElements>(std::move(region), encoding, skipped));
}

Tensor read_copy(const Tensor& tensor, DType dtype) {
  Tensor apart = read_apart(tensor);
  if (apart.defined() && apart.is_contiguous() && apart.dtype() == dtype) return apart;
  return ops::copy_(Tensor::empty(tensor.shape(), dtype), apart.defined() ? apart : tensor);
}

void expect_to_read(int64_t bytes) {
  constexpr int64_t kLeastWorthIt = 16 << 20;
  constexpr int64_t kOverheadShare = 64;
  if (bytes < kLeastWorthIt || bytes > Buffer::kMaxBytes) return;
  void* volatile block = std::malloc(bytes + (bytes / kOverheadShare));
  std::free(block);
}

Value unsupported(std::string_view what) { return format("<unsupported: {}>", what); }

}  // namespace torchlet::io
