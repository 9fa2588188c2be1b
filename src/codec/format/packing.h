#pragma once

// Byte shuffle and Zstandard, for bricks of repeats, which prediction serves badly.

#include <shoal/codec.h>

#include "codec/cells.h"
#include "codec/format/bits.h"

namespace shoal::codec {

/// Nothing, unless the frame is shorter than `rival_bytes`.
Bytes pack(const Cells& cells, std::size_t rival_bytes, Effort effort);
void unpack(std::span<const std::byte> frame, const Cells& cells);

}  // namespace shoal::codec
