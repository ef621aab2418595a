# The fuzzer, as part of the sanitized build. libFuzzer itself is compiled to WebAssembly, so that what it tests is the
# product's own code, with its 32-bit sizes, its kernels and its C++ library.
torchlet_source(libfuzzer
  DEBIAN l/llvm-toolchain-19/llvm-toolchain-19_19.1.7.orig.tar.xz
  SHA256 ae498f3bc58ae2d9f64ef5f0c035c4240152bf015a5b7738b15c22e93bdc97ce
  GITHUB llvm/llvm-project REVISION llvmorg-19.1.7
  ONLY */compiler-rt/lib/fuzzer/*)
set(libfuzzer ${libfuzzer_SOURCE}/compiler-rt/lib/fuzzer)
file(GLOB libfuzzer_sources ${libfuzzer}/*.cpp)
list(FILTER libfuzzer_sources EXCLUDE REGEX "Interceptors|Darwin|Fuchsia|Windows|Dlsym")
add_library(libfuzzer OBJECT EXCLUDE_FROM_ALL ${libfuzzer_sources})
target_link_libraries(libfuzzer PRIVATE torchlet_settings)
set_target_properties(libfuzzer PROPERTIES
  COMPILE_OPTIONS "-O2;-w" COMPILE_DEFINITIONS ""
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_SCAN_FOR_MODULES OFF)
set_source_files_properties(${libfuzzer}/FuzzerFork.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# libFuzzer is guided by the readers and the optimiser alone, whose copies here the linker takes before the library's.
# The ops that a program calls would drown them out. Comparisons are not traced, since clang turns the calls that it
# adds to an exception's clean-up into traps; a dictionary makes up for that.
file(GLOB guiding_sources CONFIGURE_DEPENDS src/io/*.cpp src/graph/*.cpp)
add_library(fuzzed OBJECT EXCLUDE_FROM_ALL ${guiding_sources})
torchlet_configure(fuzzed -O1)
torchlet_compile_evenly(fuzzed -fsanitize-coverage=inline-8bit-counters)
target_link_libraries(fuzzed PUBLIC torchlet_formats)

add_executable(fuzzer EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/target.cpp ${CMAKE_CURRENT_LIST_DIR}/mutator.cpp)
torchlet_configure(fuzzer -O1)
target_link_libraries(fuzzer PRIVATE libfuzzer fuzzed torchlet_allocations torchlet::relaxed)
target_link_options(fuzzer PRIVATE -sNODERAWFS -sINITIAL_MEMORY=64MB -Wno-version-check
  -Wl,--undefined=LLVMFuzzerCustomMutator,--undefined=LLVMFuzzerInitialize)
set_target_properties(fuzzer PROPERTIES SUFFIX .cjs)
