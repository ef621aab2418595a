torchlet_source(kissfft
  DEBIAN k/kissfft/kissfft_131.1.0.orig.tar.gz
  SHA256 76c1aac87ddb7258f34b08a13f0eebf9e53afa299857568346aa5c82bcafaf1a
  GITHUB mborgerding/kissfft REVISION 131.1.0)

add_library(kissfft STATIC EXCLUDE_FROM_ALL ${kissfft_SOURCE}/kiss_fft.c ${kissfft_SOURCE}/kiss_fftr.c)
target_include_directories(kissfft SYSTEM PUBLIC ${kissfft_SOURCE})
# Its scratch space is one butterfly's, which src/kernels/fft.cpp keeps small.
target_compile_definitions(kissfft PRIVATE NDEBUG KISS_FFT_USE_ALLOCA)
target_compile_options(kissfft PRIVATE -O2 -fno-unroll-loops)
