#pragma once

#include <string>
#include <string_view>

#include "tensor/value.h"

namespace torchlet::io {

/// Objects become dicts, and integers stay exact as far as int64 goes. `what` names the text in a message.
Value parse_json(std::string_view text, const char* what);

/// `text` as a JSON string, with its quotes.
std::string quote_json(std::string_view text);

}  // namespace torchlet::io
