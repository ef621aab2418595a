# XNNPACK's CMake has no WebAssembly target, so this builds the microkernels that src/kernels/xnnpack.h names.
torchlet_source(xnnpack
  DEBIAN x/xnnpack/xnnpack_0.0~git20241108.4ea82e5.orig.tar.xz
  SHA256 90bde2caef0f880f627bab0dc805a86c4b8070cd98e3243db3046ab3f3be1a99
  GITHUB google/XNNPACK REVISION 4ea82e595b36106653175dcb04b2aa532660d0d8)
# XNNPACK's headers include pthreadpool's.
torchlet_source(pthreadpool
  DEBIAN p/pthreadpool/pthreadpool_0.0~git20240616.560c60d.orig.tar.xz
  SHA256 4cc3cbd933b28131d2a34edc54f76af9fb41bc490af5eae1a5bd3cd07ea90708
  GITHUB Maratyszcza/pthreadpool REVISION 560c60d342a76076f0557a3946924c6478470044)

function(torchlet_xnnpack variant gemm_suffix)
  set(kernels
    f32-gemm/gen/f32-gemm-4x8-${gemm_suffix}-loadsplat.c
    x32-packw/gen/x32-packw-x8-gemm-goi-wasmsimd-u4.c
    x32-transposec/gen/x32-transposec-4x4-reuse-mov-wasmsimd.c)
  if(gemm_suffix MATCHES relaxed)
    list(APPEND kernels
      qd8-f32-qc8w-gemm/gen/qd8-f32-qc8w-gemm-2x8c8-minmax-wasmsdot.c
      qd8-f32-qc8w-gemm/gen/qd8-f32-qc8w-gemm-2x8c8-minmax-wasmusdot.c)
  endif()
  list(TRANSFORM kernels PREPEND ${xnnpack_SOURCE}/src/)

  add_library(xnnpack_${variant} STATIC EXCLUDE_FROM_ALL ${kernels})
  target_include_directories(xnnpack_${variant} SYSTEM PUBLIC
    ${xnnpack_SOURCE}/include ${xnnpack_SOURCE}/src ${pthreadpool_SOURCE}/include)
  target_compile_definitions(xnnpack_${variant} PRIVATE NDEBUG)
  target_compile_options(xnnpack_${variant} PRIVATE -O2 -msimd128 -include math.h ${ARGN})
endfunction()

torchlet_xnnpack(relaxed wasmrelaxedsimd-fma -mrelaxed-simd)
torchlet_xnnpack(plain wasmsimd)
