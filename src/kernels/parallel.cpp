#include "kernels/parallel.h"

namespace torchlet::kernels {

size_t thread_count() { return 1; }

}  // namespace torchlet::kernels
