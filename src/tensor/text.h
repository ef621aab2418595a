// Builds messages without iostreams, which would add a fifth to the download.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace torchlet {

// A type becomes printable by overloading `append_text`.
void append_text(std::string& text, std::string_view value);
void append_text(std::string& text, int64_t value);
/// Writes the shortest digits that read back as `value`, as Python's `repr` does.
void append_text(std::string& text, double value);

template <std::integral T>
void append_text(std::string& text, T value) {
  append_text(text, static_cast<int64_t>(value));
}

/// A borrowed reference to anything printable.
class Printable {
 public:
  template <class T>
  Printable(const T& value)
      : value_(static_cast<const void*>(&value)),
        append_([](std::string& text, const void* erased) { append_text(text, *static_cast<const T*>(erased)); }) {}

  void append_to(std::string& text) const { append_(text, value_); }

 private:
  const void* value_;
  void (*append_)(std::string&, const void*);
};

std::string format_list(const char* pattern, const Printable* values, size_t count);

namespace detail {
// Numbers go by value, and literals of every length share one instantiation.
template <class T>
using Printed = std::conditional_t<std::is_scalar_v<std::decay_t<const T>>, std::decay_t<const T>, const T&>;

template <class... Values>
[[gnu::noinline]] std::string format(const char* pattern, Values... values) {
  return format_list(pattern, std::initializer_list<Printable>{values...}.begin(), sizeof...(values));
}
}  // namespace detail

/// Replaces each `{}` in `pattern` with the next value. An object, so that a call never finds `std::format`.
inline constexpr auto format =
    []<class... Values>(const char* pattern, const Values&... values)
        __attribute__((always_inline)) { return detail::format<detail::Printed<Values>...>(pattern, values...); };

/// Appends `item`, after `separator` unless it is the first.
void append_item(std::string& list, std::string_view item, std::string_view separator = ", ");

}  // namespace torchlet
