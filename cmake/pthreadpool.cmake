# The thread pool. `bindings/threads.cpp` supplies the few system calls that it makes.
torchlet_source(fxdiv
  DEBIAN f/fxdiv/fxdiv_0.0~git20200417.b408327.orig.tar.xz
  SHA256 7953482badaf4cb34026c3487c257b8e4ab2df061c019bd6fabbbc12ad52c44b
  GITHUB Maratyszcza/FXdiv REVISION b408327ac2a15ec3e43352421954f5b1967701d1)

set(sources portable-api.c memory.c pthreads.c)
list(TRANSFORM sources PREPEND ${pthreadpool_SOURCE}/src/)
add_library(pthreadpool STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(pthreadpool SYSTEM PUBLIC ${pthreadpool_SOURCE}/include PRIVATE ${fxdiv_SOURCE}/include)
target_compile_options(pthreadpool PRIVATE -Oz -matomics -fno-lto)
target_compile_definitions(pthreadpool PRIVATE NDEBUG pthread_create=torchlet_start_thread
  emscripten_futex_wait=torchlet_futex_wait emscripten_futex_wake=torchlet_futex_wake)
