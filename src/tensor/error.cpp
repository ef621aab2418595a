#include "tensor/error.h"

namespace torchlet {

void fail_list(ErrorKind kind, const char* pattern, const Printable* values, size_t count) {
  const std::string rule = format_list(pattern, values, count);
  const char* subject = ErrorSubject::current();
  throw Error(kind, subject != nullptr ? format("{}: {}", subject, rule) : rule);
}

}  // namespace torchlet
