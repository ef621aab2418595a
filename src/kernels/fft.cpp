#include "kernels/fft.h"

#include <kiss_fft.h>
#include <kiss_fftr.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include "tensor/shared.h"

namespace torchlet::kernels {
namespace {

enum class Kind : uint8_t { kForward, kInverse, kRealForward, kRealInverse };

// KISS FFT takes time in proportion to each prime factor.
bool has_only_small_factors(size_t length) {
  constexpr size_t kLargestFactor = 23;
  for (size_t factor = 2; factor <= kLargestFactor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

// Without the checks for infinities that make `std::complex` slow.
Complex times(Complex a, Complex b) {
  return {(a.real() * b.real()) - (a.imag() * b.imag()), (a.real() * b.imag()) + (a.imag() * b.real())};
}

const kiss_fft_cpx* for_kiss(const Complex* values) { return reinterpret_cast<const kiss_fft_cpx*>(values); }
kiss_fft_cpx* for_kiss(Complex* values) { return reinterpret_cast<kiss_fft_cpx*>(values); }

// The tables for one kind and length. A length with a large prime factor goes by Bluestein's algorithm: between two
// multiplications by a chirp, it is a convolution, which any longer transform can compute.
class Plan final : public Shared {
 public:
  [[clang::minsize]] Plan(Kind kind, size_t length) : kind_(kind), length_(length) {
    const bool is_real = kind >= Kind::kRealForward;
    const bool is_direct = has_only_small_factors(length);
    size_ = is_direct ? length : std::bit_ceil((2 * length) - 1);
    constexpr int64_t kMostBytesPerPoint = 4 * sizeof(Complex);  // KISS FFT counts its tables' bytes in 32 bits.
    Buffer::check_size(size_ * kMostBytesPerPoint);

    const int inverse = is_direct && (kind == Kind::kInverse || kind == Kind::kRealInverse) ? 1 : 0;
    const auto lay_out = [&](void* memory, size_t bytes) {
      if (is_real) {
        kiss_fftr_alloc(static_cast<int>(size_), inverse, memory, &bytes);
      } else {
        kiss_fft_alloc(static_cast<int>(size_), inverse, memory, &bytes);
      }
      return bytes;
    };
    tables_ = Buffer(lay_out(nullptr, 0));
    lay_out(tables_.data(), tables_.size());
    if (!is_direct) make_chirp();
  }

  bool is_for(Kind kind, size_t length) const { return kind == kind_ && length == length_; }
  kiss_fftr_cfg real_tables() const { return tables_.data<kiss_fftr_state>(); }

  void run(const Complex* input, Complex* output) const {
    if (size_ == length_) {
      transform(input, output);
      return;
    }

    const Buffer scratch = Buffer::of<Complex>(2 * size_);
    auto* signal = scratch.data<Complex>();
    Complex* spectrum = signal + size_;
    for (size_t at = 0; at < size_; ++at) signal[at] = at < length_ ? times(input[at], chirp()[at]) : 0;
    transform(signal, spectrum);
    // Conjugating on both sides turns the forward transform into the inverse.
    for (size_t at = 0; at < size_; ++at) spectrum[at] = std::conj(times(spectrum[at], filter()[at]));
    transform(spectrum, signal);
    for (size_t at = 0; at < length_; ++at) output[at] = times(std::conj(signal[at]), chirp()[at]);
  }

 private:
  Complex* chirp() const { return chirp_and_filter_.data<Complex>(); }
  Complex* filter() const { return chirp() + length_; }

  void transform(const Complex* input, Complex* output) const {
    kiss_fft(tables_.data<kiss_fft_state>(), for_kiss(input), for_kiss(output));
  }

  [[clang::minsize]] void make_chirp() {
    chirp_and_filter_ = Buffer::of<Complex>(length_ + size_);
    const Buffer taps = Buffer::of<Complex>(size_);
    std::fill_n(taps.data<Complex>(), size_, 0);
    const double turn = (kind_ == Kind::kInverse ? 1 : -1) * std::numbers::pi / length_;
    for (size_t at = 0; at < length_; ++at) {
      const double angle = turn * static_cast<double>(uint64_t{at} * at % (2 * length_));
      chirp()[at] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
      taps.data<Complex>()[at] = taps.data<Complex>()[(size_ - at) % size_] =
          std::conj(chirp()[at]) / static_cast<float>(size_);
    }
    transform(taps.data<Complex>(), filter());
  }

  Kind kind_;
  size_t length_;
  /// The length that KISS FFT runs at.
  size_t size_;
  Buffer tables_;
  Buffer chirp_and_filter_;
};

[[clang::minsize]] Ref<Plan> plan_for(Kind kind, size_t length) {
  constexpr size_t kLongestKept = size_t{1} << 16;
  constexpr size_t kPlansKept = 8;
  static std::array<Ref<Plan>, kPlansKept> plans;
  static size_t oldest = 0;
  for (const Ref<Plan>& plan : plans) {
    if (plan && plan->is_for(kind, length)) return plan;
  }
  Ref<Plan> plan = make_ref<Plan>(kind, length);
  if (length <= kLongestKept) plans[oldest++ % plans.size()] = plan;
  return plan;
}

bool has_real_plan(size_t length) { return length % 2 == 0 && has_only_small_factors(length); }

}  // namespace

void fft(size_t rows, size_t length, bool inverse, const Complex* input, Complex* output) {
  const Ref<Plan> plan = plan_for(inverse ? Kind::kInverse : Kind::kForward, length);
  for (size_t row = 0; row < rows; ++row) plan->run(input + (row * length), output + (row * length));
}

void real_fft(size_t rows, size_t length, const float* input, Complex* output) {
  const size_t bins = (length / 2) + 1;
  const bool is_real = has_real_plan(length);
  const Ref<Plan> plan = plan_for(is_real ? Kind::kRealForward : Kind::kForward, length);
  const Buffer scratch = Buffer::of<Complex>(is_real ? 0 : 2 * length);
  auto* signal = scratch.data<Complex>();
  for (; rows > 0; --rows, input += length, output += bins) {
    if (is_real) {
      kiss_fftr(plan->real_tables(), input, for_kiss(output));
      continue;
    }
    std::copy_n(input, length, signal);
    plan->run(signal, signal + length);
    std::copy_n(signal + length, bins, output);
    // Rounding must not give these two an imaginary part, whose sign would turn their angle from π to -π.
    output[0].imag(0);
    if (length % 2 == 0) output[bins - 1].imag(0);
  }
}

void inverse_real_fft(size_t rows, size_t length, const Complex* input, float* output) {
  const size_t bins = (length / 2) + 1;
  const bool is_real = has_real_plan(length);
  const Ref<Plan> plan = plan_for(is_real ? Kind::kRealInverse : Kind::kInverse, length);
  const Buffer scratch = Buffer::of<Complex>(is_real ? 0 : 2 * length);
  auto* spectrum = scratch.data<Complex>();
  for (; rows > 0; --rows, input += bins, output += length) {
    if (is_real) {
      kiss_fftri(plan->real_tables(), for_kiss(input), output);
      continue;
    }
    for (size_t at = 0; at < length; ++at) spectrum[at] = at < bins ? input[at] : std::conj(input[length - at]);
    plan->run(spectrum, spectrum + length);
    for (size_t at = 0; at < length; ++at) output[at] = spectrum[length + at].real();
  }
}

}  // namespace torchlet::kernels
