// What a file may ask of us. Each is far above any real file's needs; `docs/loading.md` lists them.
#pragma once

#include <cstdint>

namespace torchlet::io {

/// Lists, dicts and objects inside one another.
inline constexpr int kMostNesting = 256;
/// Values in a pickle or in JSON. One that is referred to several times counts each time.
inline constexpr int64_t kMostValues = int64_t{1} << 24;
/// A pickle or JSON in an archive, a header, or all of a checkpoint's keys.
inline constexpr int64_t kMostTextBytes = int64_t{1} << 28;
inline constexpr int64_t kMostZipEntries = int64_t{1} << 20;
/// All of an archive's compressed entries, once inflated.
inline constexpr int64_t kMostInflatedBytes = int64_t{1} << 32;

/// Throws if `count` is past `limit`. `what` completes "a file may have at most N ...".
void check_limit(int64_t count, int64_t limit, const char* what);
void check_nesting(int depth);

}  // namespace torchlet::io
