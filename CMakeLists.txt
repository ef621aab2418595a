cmake_minimum_required(VERSION 3.25)
project(torchlet LANGUAGES C CXX)

if(NOT EMSCRIPTEN)
  message(FATAL_ERROR "Torchlet builds with Emscripten: configure with emcmake, or run `npm run build`.")
endif()

include(cmake/dependencies.cmake)
include(cmake/generate.cmake)
include(cmake/optimisation.cmake)

# What the library and its users share.
add_library(torchlet_settings INTERFACE)
target_compile_features(torchlet_settings INTERFACE cxx_std_20)
target_include_directories(torchlet_settings INTERFACE src ${TORCHLET_GENERATED})
target_compile_options(torchlet_settings INTERFACE -msimd128 -fwasm-exceptions)
target_link_options(torchlet_settings INTERFACE -fwasm-exceptions -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB)
add_dependencies(torchlet_settings torchlet_generate)

function(torchlet_configure target optimisation)
  target_link_libraries(${target} PUBLIC torchlet_settings)
  target_compile_options(${target} PRIVATE ${optimisation} -Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers)
  target_compile_options(${target} PRIVATE $<$<BOOL:${TORCHLET_WHOLE_PROGRAM}>:-flto>)
  set_target_properties(${target} PROPERTIES CXX_SCAN_FOR_MODULES OFF)
endfunction()

# Only the kernels, and the ops that inline vector maths, differ between the two SIMD variants.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.cpp)
file(GLOB shared_sources CONFIGURE_DEPENDS src/tensor/*.cpp src/ops/*.cpp src/io/*.cpp src/nn/*.cpp src/graph/*.cpp)
foreach(source IN LISTS shared_sources)
  file(STRINGS ${source} uses_vector_math REGEX "include \"kernels/vector_math.h\"")
  if(uses_vector_math)
    list(REMOVE_ITEM shared_sources ${source})
    list(APPEND vector_math_sources ${source})
  endif()
endforeach()

add_library(torchlet_shared OBJECT ${shared_sources} ${TORCHLET_GENERATED_SOURCES})
torchlet_configure(torchlet_shared -Os)
target_link_libraries(torchlet_shared PRIVATE torchlet_formats)

foreach(variant relaxed plain)
  add_library(torchlet_${variant} STATIC ${kernel_sources} ${vector_math_sources} $<TARGET_OBJECTS:torchlet_shared>)
  torchlet_configure(torchlet_${variant} -Os)
  target_link_libraries(torchlet_${variant} PRIVATE xnnpack_${variant} kissfft torchlet_formats)
  add_library(torchlet::${variant} ALIAS torchlet_${variant})
endforeach()
target_compile_options(torchlet_relaxed PRIVATE -mrelaxed-simd)
set_target_properties(torchlet_shared torchlet_relaxed torchlet_plain PROPERTIES EXCLUDE_FROM_ALL ON)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bindings)
  add_subdirectory(tests/cpp)
endif()
