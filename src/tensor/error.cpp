#include "tensor/error.h"

namespace torchlet {

void fail_list(ErrorKind kind, const char* pattern, std::initializer_list<Printable> values) {
  const std::string rule = format_list(pattern, values);
  const char* subject = ErrorSubject::current();
  throw Error(kind, subject != nullptr ? format("{}: {}", subject, rule) : rule);
}

}  // namespace torchlet
