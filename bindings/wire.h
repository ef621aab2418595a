// How values cross to and from JavaScript: as 32-bit words in wasm memory, which costs no call for each.
// `web/wire.ts` is the other end.
//
// A value is two words, a tag and a payload. A number or a BigInt takes two more; a string's payload is its length in
// UTF-8 bytes, which follow, padded to 8; a list's or a dict's is its length, and its items (or keys and values)
// follow.
#pragma once

#include <emscripten/emscripten.h>

#include "bindings/handles.h"

/// Exports a function as `_name` on the instance, for the few that run at every op. Through Embind each call would
/// look up the function table and convert its integers, which takes as long as a small op itself.
#define TORCHLET_DIRECT_EXPORT extern "C" EMSCRIPTEN_KEEPALIVE

namespace torchlet::bindings {

/// Words that JavaScript reads in place.
struct Exchange {
  /// Where JavaScript writes values, and how many words fit.
  int32_t* request;
  uint32_t request_capacity;
  /// Where C++ last wrote values.
  const int32_t* reply;
  const double* live_bytes;
  /// A block of memory that the last call pointed out.
  const void* address;
  uint32_t length;
  int32_t detail;
};
extern Exchange exchange;

/// What a call returns when it is not a tensor's handle.
inline constexpr int32_t kFirstArgument = 0;
inline constexpr int32_t kNothing = -1;
inline constexpr int32_t kInReply = -2;
/// The exchange points at the error's message, and its `detail` is the kind.
inline constexpr int32_t kFailed = -3;
/// A callback threw, and JavaScript has the exception.
inline constexpr int32_t kCallbackFailed = -4;

void reserve_request(uint32_t words);

/// Reads `count` values that start at a word of the request.
Values read_request(uint32_t start, uint32_t count);

/// Sends a result, and gives what the call returns.
int32_t send(Value result, Identity identity);

/// Makes room for a result that holds no tensor or module, so that sending it cannot fail.
void reserve_reply(const Value& result);

struct CallbackFailed : std::exception {};

/// Runs a function that JavaScript registered under `callback`, or the `forward` of the module with that handle.
Value call_back(int32_t callback, ValueList arguments);

/// Sends the exception being handled.
int32_t send_current_error() noexcept;

/// Runs `body` with no way for an exception to reach JavaScript, where it would leak the wasm stack.
template <class Body>
int32_t guarded(Body body) noexcept {
  try {
    return body();
  } catch (...) {
    return send_current_error();
  }
}

}  // namespace torchlet::bindings
