# Turns the project into its AddressSanitizer and UBSan build. `build.js` has CMake include this after `project()`.
set(sanitize -fsanitize=address,undefined -fno-sanitize=vptr,function)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fsanitize=undefined> $<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=vptr,function>
                    -fsanitize=address)
# Checks the indices of spans, arrays and vectors, where ASan sees only the ends of the allocation.
add_compile_definitions(_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_EXTENSIVE)
# With assertions, Emscripten would build a second sanitized C library.
add_link_options(${sanitize} --profiling-funcs -sASSERTIONS=0 --pre-js=${CMAKE_CURRENT_LIST_DIR}/options.js)

# Compiles a target at one level of optimisation, which lets its files share precompiled headers.
function(torchlet_compile_evenly target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
  foreach(source IN LISTS sources)
    get_property(options SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS)
    list(FILTER options INCLUDE REGEX "^-m(atomics|bulk-memory)")
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS ${options})
    if(options)
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
  target_compile_options(${target} PRIVATE ${ARGN})
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <cmath> <functional> <memory> <optional> <span> <string> <tuple> <vector>)
endfunction()

function(torchlet_sanitize)
  foreach(target torchlet_shared torchlet_relaxed torchlet_bindings)
    torchlet_compile_evenly(${target} -O1)
  endforeach()
  torchlet_compile_evenly(torchlet_test_objects)
  target_precompile_headers(torchlet_test_objects PRIVATE <gtest/gtest.h>)

  # ASan's frames are several times as large.
  target_link_options(torchlet_settings INTERFACE -sSTACK_SIZE=8MB)
  target_link_options(tests-relaxed PRIVATE -sINITIAL_MEMORY=64MB)

  add_library(torchlet_allocations OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/allocations.cpp)
  torchlet_configure(torchlet_allocations -O1)
  foreach(allocator malloc calloc realloc aligned_alloc posix_memalign _Znwm _Znam)
    target_link_options(torchlet_allocations INTERFACE -Wl,--wrap=${allocator})
  endforeach()
  target_link_libraries(torchlet-relaxed PRIVATE torchlet_allocations)
  target_link_options(torchlet-relaxed PRIVATE
    -sINITIAL_MEMORY=64MB -sEXIT_RUNTIME=0 --pre-js=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/instance.js)

  if(TORCHLET_FUZZ)
    include(${PROJECT_SOURCE_DIR}/tests/fuzz/build.cmake)
  endif()
endfunction()

cmake_language(DEFER CALL torchlet_sanitize)
