#include "io/limits.h"

#include "tensor/error.h"

namespace torchlet::io {

void check_limit(int64_t count, int64_t limit, const char* what) {
  if (count < 0 || count > limit) fail<ErrorKind::kRange>("the file is past the limit of {} {}", limit, what);
}

void check_nesting(int depth) { check_limit(depth, kMostNesting, "levels of nesting"); }

}  // namespace torchlet::io
