// The XNNPACK microkernels that we call; `cmake/xnnpack.cmake` lists their sources.
// Calling them directly costs no operator set-up, and the unclamped forms keep NaN.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): XNNPACK's headers expect it.

#include "xnnpack/gemm.h"
#include "xnnpack/packw.h"
#include "xnnpack/transpose.h"

namespace torchlet::kernels::xnnpack {

#ifdef __wasm_relaxed_simd__
constexpr auto kGemm = xnn_f32_gemm_ukernel_4x8__wasmrelaxedsimd_fma_loadsplat;
#else
constexpr auto kGemm = xnn_f32_gemm_ukernel_4x8__wasmsimd_loadsplat;
#endif
constexpr auto kPack = xnn_x32_packw_gemm_goi_ukernel_x8__wasmsimd_u4;
constexpr auto kTranspose = xnn_x32_transposec_ukernel__4x4_reuse_mov_wasmsimd;

/// The rows that `kGemm` computes at once.
inline constexpr size_t kTileRows = 4;
inline constexpr xnn_f32_default_params kNoParameters{};

using QuantizedGemm = decltype(&xnn_qd8_f32_qc8w_gemm_minmax_ukernel_2x8c8__wasmsdot);
#ifdef __wasm_relaxed_simd__
/// Each is right only where the processor reads the dot product's second operand that way.
constexpr QuantizedGemm kSignedDotGemm = xnn_qd8_f32_qc8w_gemm_minmax_ukernel_2x8c8__wasmsdot;
constexpr QuantizedGemm kUnsignedDotGemm = xnn_qd8_f32_qc8w_gemm_minmax_ukernel_2x8c8__wasmusdot;
#endif
inline constexpr size_t kQuantizedTileRows = 2;
inline constexpr xnn_f32_minmax_params kNoClamping{.scalar = {-INFINITY, INFINITY}};

}  // namespace torchlet::kernels::xnnpack
