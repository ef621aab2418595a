# Which sources are compiled for speed, and which for size. The rest, most of them ops, take -Os.

option(TORCHLET_WHOLE_PROGRAM "Optimise across files: a smaller wasm file, and some seconds more for each link" OFF)
if(TORCHLET_WHOLE_PROGRAM)
  target_compile_options(torchlet_formats PRIVATE -flto)
endif()

# Compiles the sources that the patterns after `options` match. A later call overrides an earlier one.
function(torchlet_optimise options)
  list(TRANSFORM ARGN PREPEND src/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

# Each kernel is tuned as its own file compiles, so the link leaves them as they are.
torchlet_optimise("-O2;-fno-unroll-loops;-fno-lto" kernels/*.cpp)
# In these, the only loops that the compiler would vectorise are over a few dimensions, taps or arrays.
torchlet_optimise("-O2;-fno-unroll-loops;-fno-vectorize;-fno-lto"
  kernels/convolution.cpp kernels/normalization.cpp kernels/resample.cpp kernels/strided.cpp kernels/window.cpp)

# These set things up, or arrange calls to others, and have no loop over elements.
set_source_files_properties(${TORCHLET_GENERATED_SOURCES} PROPERTIES COMPILE_OPTIONS -Oz)
torchlet_optimise(-Oz
  io/*.cpp nn/*.cpp graph/*.cpp ops/aten_*.cpp ops/contraction.cpp ops/convolution_functions.cpp ops/distance.cpp
  ops/dropout.cpp ops/fold.cpp ops/init.cpp ops/multi_head_attention.cpp ops/pooling_functions.cpp ops/printing.cpp
  ops/scatter.cpp ops/shuffle.cpp ops/statistics.cpp ops/window.cpp tensor/error.cpp tensor/text.cpp)
# Among them, these run for every byte of a file or every step of a model.
torchlet_optimise(-Os
  io/checksum.cpp io/elements.cpp nn/options.cpp nn/recurrent.cpp nn/slots.cpp graph/plan.cpp ops/aten_recurrent.cpp)

# Every call passes through these. Optimised together for speed, they halve the cost of a small op.
set(TORCHLET_EVERY_CALL -O2 -fno-unroll-loops -fno-vectorize -flto)
torchlet_optimise("${TORCHLET_EVERY_CALL}"
  tensor/dims.cpp tensor/dtype.cpp tensor/pool.cpp tensor/storage.cpp tensor/tensor.cpp tensor/value.cpp
  ops/elementwise.cpp ops/layout.cpp ops/schema.cpp)
