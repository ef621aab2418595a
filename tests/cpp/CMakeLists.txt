torchlet_source(googletest
  DEBIAN g/googletest/googletest_1.16.0.orig.tar.gz
  SHA256 2f54382b5d13d6cd0be2afc524f1e510d37f8ba78c2d439c5bea64ef37e30d01
  GITHUB google/googletest REVISION v1.16.0)

set(gtest ${googletest_SOURCE}/googletest)
add_library(googletest STATIC EXCLUDE_FROM_ALL ${gtest}/src/gtest-all.cc ${gtest}/src/gtest_main.cc)
target_include_directories(googletest SYSTEM PUBLIC ${gtest}/include PRIVATE ${gtest})
target_compile_options(googletest PRIVATE -w)
target_link_libraries(googletest PUBLIC torchlet_settings)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(torchlet_test_objects OBJECT EXCLUDE_FROM_ALL ${sources})
torchlet_configure(torchlet_test_objects -O0)
target_link_libraries(torchlet_test_objects PUBLIC googletest)
target_compile_definitions(torchlet_test_objects PRIVATE TORCHLET_TESTS="${PROJECT_SOURCE_DIR}/tests")

foreach(variant relaxed plain)
  add_executable(tests-${variant} EXCLUDE_FROM_ALL)
  target_link_libraries(tests-${variant} PRIVATE torchlet_test_objects torchlet::${variant})
  target_link_options(tests-${variant} PRIVATE -sNODERAWFS -sEXIT_RUNTIME -Wno-version-check)
  set_target_properties(tests-${variant} PROPERTIES SUFFIX .cjs)
endforeach()
