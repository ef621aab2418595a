#include "tensor/text.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

namespace torchlet {

void append_text(std::string& text, std::string_view value) { text += value; }

void append_text(std::string& text, int64_t value) { text += std::to_string(value); }

void append_text(std::string& text, double value) {
  if (!std::isfinite(value)) {
    text += std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
    return;
  }

  constexpr int kMostDecimals = 16;
  std::array<char, 40> digits{};
  int decimals = 0;
  for (;; ++decimals) {
    std::snprintf(digits.data(), digits.size(), "%.*e", decimals, value);
    if (decimals == kMostDecimals || std::strtod(digits.data(), nullptr) == value) break;
  }

  const int exponent = std::atoi(std::strchr(digits.data(), 'e') + 1);
  if (exponent >= -4 && exponent < kMostDecimals) {
    std::snprintf(digits.data(), digits.size(), "%.*f", std::max(decimals - exponent, 1), value);
  }
  text += digits.data();
}

std::string format_list(const char* pattern, const Printable* values, size_t count) {
  std::string text;
  std::string_view rest = pattern;
  for (const Printable& value : std::span(values, count)) {
    const size_t gap = rest.find("{}");
    if (gap == std::string_view::npos) break;
    text += rest.substr(0, gap);
    value.append_to(text);
    rest.remove_prefix(gap + 2);
  }
  text += rest;
  return text;
}

void append_item(std::string& list, std::string_view item, std::string_view separator) {
  if (!list.empty()) list += separator;
  list += item;
}

}  // namespace torchlet
