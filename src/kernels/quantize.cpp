#include "kernels/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace torchlet::kernels {
namespace {

using simd::Float4;
using simd::Int4;
using simd::kLanes;
using simd::load;

// The floats that make one vector of bytes.
constexpr size_t kBlock = simd::kVectorBytes;
// The reciprocal of a smaller step would overflow.
constexpr float kLeastStep = 0x1p-126F;

// A row in whole blocks, of which a short last one is a copy with zeros after it.
class PaddedRow {
 public:
  PaddedRow(const float* row, size_t count) : row_(row), count_(count), whole_(count / kBlock * kBlock) {
    if (whole_ < count) std::copy(row + whole_, row + count, last_.data());
  }

  struct Range {
    float least;
    float most;
  };

  // Zero is always inside. `most` is NaN if any element is.
  Range range() const {
    Float4 least{};
    Float4 most{};
    Int4 has_nan{};
    for (size_t at = 0; at < count_; at += kBlock) {
      const float* from = block_at(at);
      const std::array<Float4, 4> x = {load(from), load(from + kLanes), load(from + (2 * kLanes)),
                                       load(from + (3 * kLanes))};
      least = simd::at_most(least, simd::at_most(simd::at_most(x[0], x[1]), simd::at_most(x[2], x[3])));
      most = simd::at_least(most, simd::at_least(simd::at_least(x[0], x[1]), simd::at_least(x[2], x[3])));
      // Finite floats can overflow this sum, but only a NaN or an infinity among them makes it NaN.
      has_nan |= simd::is_nan(x[0] + x[1] + x[2] + x[3]);
    }
    return {-simd::largest_lane(-least), simd::any_lane(has_nan) ? NAN : simd::largest_lane(most)};
  }

  void convert(Quantization quantization, int8_t* bytes) const {
    // Adding 1.5 × 2²³ rounds a float, and leaves it in the low bits.
    const Float4 shift = simd::constant<0x1.8p23F>();
    const Int4 origin = simd::bits_of(shift) - quantization.zero_point;
    const Float4 factor = simd::splat(1 / quantization.step);
    for (size_t at = 0; at < count_; at += kBlock) {
      const float* from = block_at(at);
      const auto whole = [&](size_t vector) {
        return simd::bits_of((load(from + (vector * kLanes)) * factor) + shift) - origin;
      };
      wasm_v128_store(bytes + at, wasm_i8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(whole(0), whole(1)),
                                                          wasm_i16x8_narrow_i32x4(whole(2), whole(3))));
    }
  }

 private:
  const float* block_at(size_t at) const { return at < whole_ ? row_ + at : last_.data(); }

  const float* row_;
  size_t count_;
  size_t whole_;
  std::array<float, kBlock> last_{};
};

[[gnu::noinline]] Quantization quantize(const float* row, size_t count, bool is_symmetric, int8_t* bytes) {
  const PaddedRow padded(row, count);
  const auto [least, most] = padded.range();
  Quantization quantization{0, NAN};
  if (std::isfinite(least) && std::isfinite(most)) {
    const float step = is_symmetric ? std::max(most, -least) / INT8_MAX : (most / UINT8_MAX) - (least / UINT8_MAX);
    quantization.step = std::max(step, kLeastStep);
    if (!is_symmetric) quantization.zero_point = INT8_MIN - static_cast<int32_t>(std::rint(least / quantization.step));
  }
  padded.convert(quantization, bytes);
  return quantization;
}

}  // namespace

Quantization quantize_input(const float* row, size_t count, int8_t* bytes) {
  constexpr float kMostStep = 0x1p96F;
  constexpr float kGain = 0x1p32F;
  const Quantization whole = quantize(row, count, false, bytes);
  return whole.step > kMostStep ? Quantization{whole.zero_point, whole.step / kGain, kGain} : whole;
}

float quantize_weights(const float* row, size_t count, int8_t* bytes) { return quantize(row, count, true, bytes).step; }

void dequantize(const int8_t* bytes, size_t count, float step, float* row) {
  for (size_t at = 0; at < count; at += kLanes) {
    const v128_t whole = wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(bytes + at)));
    simd::store(row + at, Float4(wasm_f32x4_convert_i32x4(whole)) * step, count - at);
  }
}

}  // namespace torchlet::kernels
