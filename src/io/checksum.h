#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace torchlet::io {

/// Continues a ZIP CRC-32, which starts at 0. It takes scratch memory as large as `bytes`, so give it blocks.
uint32_t update_crc32(uint32_t crc, std::span<const std::byte> bytes);

}  // namespace torchlet::io
