// Fourier transforms of any length in O(n log n), unscaled. Input and output must not overlap.
#pragma once

#include <cstddef>

#include "tensor/dtype.h"

namespace torchlet::kernels {

/// `rows` transforms of `length` points each.
void fft(size_t rows, size_t length, bool inverse, const Complex* input, Complex* output);
/// Gives the first `length / 2 + 1` bins of each row.
void real_fft(size_t rows, size_t length, const float* input, Complex* output);
/// Takes the first `length / 2 + 1` bins of each row.
void inverse_real_fft(size_t rows, size_t length, const Complex* input, float* output);

}  // namespace torchlet::kernels
