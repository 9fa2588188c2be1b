#include "image/bmp_runs.h"

#include <utility>

namespace shoal::image {
namespace {

constexpr std::size_t bmp_compression_at = 30;
constexpr std::size_t bmp_header_end = 54;

}  // namespace

BmpHeader::BmpHeader(Bytes file) {
  if (file.size() < bmp_header_end || file[14] == 12) return;
  const auto field = [file](std::size_t at, std::size_t count) {
    std::uint32_t value = 0;
    while (count-- > 0) value = value << 8U | file[at + count];
    return value;
  };
  pixels_at = field(10, 4);
  width = static_cast<std::int32_t>(field(18, 4));
  height = std::abs(std::int64_t{static_cast<std::int32_t>(field(22, 4))});
  bits = field(28, 2);
  compression = field(bmp_compression_at, 4);
  columns_per_metre = field(38, 4);
  rows_per_metre = field(42, 4);
}

// Pairs of a count and a value. After a count of zero, the value ends a row (0), ends the image
// (1), moves the pen (2), or counts pixels that follow one by one, padded to two bytes.
std::vector<std::uint8_t> expand_runs(Bytes file) {
  const BmpHeader header(file);
  check_size(header.width, header.height);
  if (header.pixels_at < bmp_header_end) fail_damaged("BMP", "its header is not valid");
  Bytes rest = file;
  const auto take = [&rest](std::size_t count) {
    if (count > rest.size()) fail_cut_off("BMP");
    return std::exchange(rest, rest.subspan(count)).first(count);
  };
  const Bytes start = take(header.pixels_at);
  const std::size_t stride = (header.width * header.bits + 31) / 32 * 4;
  std::vector<std::uint8_t> plain(start.begin(), start.end());
  plain[bmp_compression_at] = 0;
  plain.resize(start.size() + stride * header.height);

  std::int64_t x = 0;
  std::int64_t y = 0;
  const int per_byte = header.bits == 4 ? 2 : 1;
  const auto put = [&](std::uint8_t byte, int index) {
    if (x < header.width) {
      const int nibble = index % 2 == 0 ? byte >> 4 : byte & 15;
      plain[start.size() + y * stride + x / per_byte] |=
          per_byte == 1 ? byte : nibble << (x % 2 == 0 ? 4 : 0);
    }
    ++x;
  };
  while (y < header.height) {
    const Bytes pair = take(2);
    if (pair[0] > 0) {
      for (int i = 0; i < pair[0]; ++i) put(pair[1], i);
    } else if (pair[1] == 0) {
      x = 0;
      ++y;
    } else if (pair[1] == 1) {
      break;
    } else if (pair[1] == 2) {
      const Bytes move = take(2);
      x += move[0];
      y += move[1];
    } else {
      const Bytes literal = take(((pair[1] + per_byte - 1) / per_byte + 1) / 2 * 2);
      for (int i = 0; i < pair[1]; ++i) put(literal[i / per_byte], i);
    }
  }
  return plain;
}

}  // namespace shoal::image
