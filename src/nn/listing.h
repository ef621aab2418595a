#pragma once

#include <string>

#include "tensor/text.h"

namespace torchlet::nn {

/// A list for a message, which counts the items that it has no room for.
class Listing {
 public:
  void add(std::string_view item) {
    constexpr size_t kMostBytes = 4000;
    if (text_.size() + item.size() > kMostBytes) {
      ++omitted_;
    } else {
      append_item(text_, item);
    }
    ++count_;
  }

  size_t count() const { return count_; }
  std::string text() const { return omitted_ > 0 ? format("{} and {} more", text_, omitted_) : text_; }
  /// A line of its own under `heading`, or nothing if the list is empty.
  std::string line(const char* heading) const {
    return count_ > 0 ? format("\n  {} ({}): {}", heading, count_, text()) : "";
  }

 private:
  std::string text_;
  size_t count_ = 0;
  size_t omitted_ = 0;
};

}  // namespace torchlet::nn
