// Stands in for libc's `strtod`, whose 128-bit arithmetic would add 6 KB to the download. The engine's own parser
// rounds as exactly. JSON, size formulas and printing give it only plain decimals.
#include <emscripten/em_js.h>

#include <cstring>

// clang-format off
EM_JS(double, parse_decimal, (const char* text, size_t length), { return parseFloat(UTF8ToString(text, length)); })
// clang-format on

// The linker's `--wrap` sends the calls here.
double read_decimal(const char* text, char** end) asm("__wrap_strtod");

double read_decimal(const char* text, char** end) {
  const auto after_digits = [](const char* from) { return from + std::strspn(from, "0123456789"); };
  const char* at = after_digits(*text == '-' ? text + 1 : text);
  if (*at == '.') at = after_digits(at + 1);
  if (*at == 'e' || *at == 'E') {
    const char* exponent = at + (at[1] == '-' || at[1] == '+' ? 2 : 1);
    if (after_digits(exponent) != exponent) at = after_digits(exponent);
  }

  if (end != nullptr) *end = const_cast<char*>(at);
  return parse_decimal(text, static_cast<size_t>(at - text));
}
