#include "codec/format/packing.h"

#include <zstd.h>

namespace shoal::codec {
namespace {

void transpose(const std::byte* source, std::size_t rows, std::size_t columns, std::byte* target) {
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      target[column * rows + row] = source[row * columns + column];
    }
  }
}

/// A block, which has its own Huffman code, ends at each multiple of `block` within each `plane`.
Bytes frame_of(const Bytes& shuffled, std::size_t plane, std::size_t block, int level) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setPledgedSrcSize(context.get(), shuffled.size());
  Bytes frame(2 * ZSTD_compressBound(shuffled.size()));
  ZSTD_outBuffer out{frame.data(), frame.size(), 0};
  for (ZSTD_inBuffer in{shuffled.data(), 0, 0}; in.size < shuffled.size();) {
    in.size += std::min(block, plane - in.size % plane);
    const std::size_t left = ZSTD_compressStream2(
        context.get(), &out, &in, in.size == shuffled.size() ? ZSTD_e_end : ZSTD_e_flush);
    if (left != 0) fail("Zstandard failed: {}", ZSTD_getErrorName(left));
  }
  frame.resize(out.pos);
  return frame;
}

}  // namespace

Bytes pack(const Cells& cells, std::size_t rival_bytes, Effort effort) {
  constexpr int quick_level = 1;
  constexpr std::int64_t shortest_block = 2048;
  Bytes shuffled(cells.bytes().size());
  const std::size_t plane = cells.count();
  transpose(cells.buffer.data(), plane, size_of(cells.dtype), shuffled.data());

  Bytes best = frame_of(shuffled, plane, plane, quick_level);
  const auto improves = [&](std::size_t block, int level) {
    Bytes frame = frame_of(shuffled, plane, block, level);
    if (frame.size() >= best.size()) return false;
    best = std::move(frame);
    return true;
  };
  // Where each level of a field was quantised on its own, as in GRIB, each has its own low bytes.
  const std::size_t sheets = round_up(shortest_block, strides_of(cells.extent)[1]);
  const std::size_t block = sheets < plane && improves(sheets, quick_level) ? sheets : plane;
  // The slow search gains most where the quick one has found much.
  const bool repetitive = best.size() < shuffled.size() / 4;
  if (best.size() < rival_bytes + rival_bytes / (repetitive ? 2 : 16)) {
    improves(block, effort == Effort::max ? 19 : repetitive ? 15 : 7);
  }
  return best.size() < rival_bytes ? best : Bytes{};
}

void unpack(std::span<const std::byte> frame, const Cells& cells) {
  Bytes shuffled(cells.bytes().size());
  if (ZSTD_decompress(shuffled.data(), shuffled.size(), frame.data(), frame.size()) !=
      shuffled.size()) {
    damaged("a packed brick does not unpack");
  }
  transpose(shuffled.data(), size_of(cells.dtype), cells.count(), cells.buffer.data());
}

}  // namespace shoal::codec
