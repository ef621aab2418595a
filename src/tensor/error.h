#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "tensor/text.h"

namespace torchlet {

/// Which JavaScript class an error becomes: `Error`, `TypeError` or `RangeError`.
enum class ErrorKind : uint8_t { kGeneral, kType, kRange };

/// What Torchlet throws for bad input. The message names the op, the rule and what it got.
class Error : public std::exception {
 public:
  Error(ErrorKind kind, std::string message) : kind_(kind), message_(std::move(message)) {}

  ErrorKind kind() const { return kind_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  ErrorKind kind_;
  std::string message_;
};

/// Puts the name of the op or layer that the user called in front of any error raised during its life,
/// so that checks, and the helpers that ops share, need not know it.
class ErrorSubject {
 public:
  explicit ErrorSubject(const char* name) : outer_(std::exchange(current_, name)) {}
  ~ErrorSubject() { current_ = outer_; }
  ErrorSubject(const ErrorSubject&) = delete;
  ErrorSubject& operator=(const ErrorSubject&) = delete;

  static const char* current() { return current_; }

 private:
  static inline const char* current_ = nullptr;
  const char* outer_;
};

[[noreturn]] void fail_list(ErrorKind kind, const char* pattern, const Printable* values, size_t count);

namespace detail {
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorKind kind, const char* pattern, Values... values) {
  fail_list(kind, pattern, std::initializer_list<Printable>{values...}.begin(), sizeof...(values));
}
}  // namespace detail

/// Throws an `Error` whose message is `format(pattern, values...)`.
template <ErrorKind kKind = ErrorKind::kGeneral, class... Values>
[[noreturn, gnu::always_inline]] inline void fail(const char* pattern, const Values&... values) {
  detail::fail<detail::Printed<Values>...>(kKind, pattern, values...);
}

}  // namespace torchlet

/// Fails with the message unless `condition` holds. The message's values are evaluated only then.
#define TORCHLET_CHECK(condition, ...) \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() : ::torchlet::fail(__VA_ARGS__))
