# The libraries that read file formats: only their readers, with no file system.
torchlet_source(zlib
  DEBIAN z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
  SHA256 60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb
  GITHUB madler/zlib REVISION v1.3.1)
torchlet_source(yyjson
  DEBIAN y/yyjson/yyjson_0.10.0+ds.orig.tar.xz
  SHA256 ae6fde69a193e10afab426ef13f113d6903446405f9db9ee98bfb572bd6c961a
  GITHUB ibireme/yyjson REVISION 0.10.0)

set(zlib_files crc32.c inffast.c inflate.c inftrees.c adler32.c zutil.c contrib/minizip/ioapi.c contrib/minizip/unzip.c)
list(TRANSFORM zlib_files PREPEND ${zlib_SOURCE}/)

add_library(torchlet_formats STATIC EXCLUDE_FROM_ALL ${zlib_files} ${yyjson_SOURCE}/src/yyjson.c)
target_include_directories(torchlet_formats SYSTEM PUBLIC
  ${zlib_SOURCE} ${zlib_SOURCE}/contrib/minizip ${yyjson_SOURCE}/src)
target_compile_options(torchlet_formats PRIVATE -Oz -w)
target_compile_definitions(torchlet_formats PRIVATE
  # Tables are built at first use, since they do not compress.
  NDEBUG DYNAMIC_CRC_TABLE BUILDFIXED NO_GZIP
  YYJSON_DISABLE_WRITER YYJSON_DISABLE_UTILS YYJSON_DISABLE_FAST_FP_CONV YYJSON_DISABLE_NON_STANDARD
  yyjson_inline=inline)
set_source_files_properties(${zlib_SOURCE}/contrib/minizip/unzip.c
  PROPERTIES COMPILE_DEFINITIONS fill_fopen64_filefunc=fill_no_filefunc)
