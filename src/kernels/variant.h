#pragma once

namespace torchlet::kernels {

/// Which build of the kernels is linked.
bool has_relaxed_simd();

}  // namespace torchlet::kernels
