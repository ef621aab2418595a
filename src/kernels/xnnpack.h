// The XNNPACK microkernels that we call; `cmake/xnnpack.cmake` lists their sources.
// Calling them directly costs no operator set-up, and the unclamped forms keep NaN.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): XNNPACK's headers expect it.

#include "xnnpack/gemm.h"
#include "xnnpack/igemm.h"
#include "xnnpack/packw.h"
#include "xnnpack/transpose.h"

namespace torchlet::kernels::xnnpack {

#ifdef __wasm_relaxed_simd__
constexpr auto kGemm = xnn_f32_gemm_ukernel_4x8__wasmrelaxedsimd_fma_loadsplat;
constexpr auto kIndirectGemm = xnn_f32_igemm_ukernel_4x8__wasmrelaxedsimd_fma_loadsplat;
#else
constexpr auto kGemm = xnn_f32_gemm_ukernel_4x8__wasmsimd_loadsplat;
constexpr auto kIndirectGemm = xnn_f32_igemm_ukernel_4x8__wasmsimd_loadsplat;
#endif
constexpr auto kPack = xnn_x32_packw_gemm_goi_ukernel_x8__wasmsimd_u4;
constexpr auto kTranspose = xnn_x32_transposec_ukernel__4x4_reuse_mov_wasmsimd;

/// The rows that `kGemm` and `kIndirectGemm` compute at once.
inline constexpr size_t kTileRows = 4;
inline constexpr xnn_f32_default_params kNoParameters{};

}  // namespace torchlet::kernels::xnnpack
