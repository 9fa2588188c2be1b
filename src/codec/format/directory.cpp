#include "codec/format/directory.h"

#include <xxhash.h>

#include <algorithm>

namespace shoal::codec {
namespace {

constexpr std::array<std::uint8_t, 5> start{0x89, 'S', 'H', 'Z', format_version};
constexpr std::int64_t signature_bytes = 4;

struct Trailer {
  std::uint32_t directory_bytes;
  std::uint32_t checksum;
  std::array<char, 4> mark{'S', 'H', 'Z', '.'};
};

constexpr int size_order = 8;

void write_info(BitWriter& out, const Info& info) {
  out.flag(info.dtype == DType::f64);
  out.bits(info.shape.size() - 1, 2);
  for (std::size_t axis = 0; axis < info.shape.size(); ++axis) {
    out.natural(info.shape[axis], 6);
    out.natural(info.brick[axis], 6);
  }
  out.bits(static_cast<unsigned>(info.options.target), 2);
  out.real(info.options.value);
  out.real(info.bound);
  out.flag(info.options.effort == Effort::max);
  out.flag(info.options.fill.has_value());
  if (info.options.fill) out.real(*info.options.fill);
  if (info.version >= 2) out.flag(info.options.rewritable);
}

Info read_info(BitReader& in, int version) {
  Info info;
  info.version = version;
  info.dtype = in.flag() ? DType::f64 : DType::f32;
  std::int64_t cells = 1;
  std::int64_t brick_cells = 1;
  for (std::uint64_t left = in.bits(2) + 1; left > 0; --left) {
    info.shape.push_back(in.natural<std::int64_t>("the shape", 0, max_elements / cells, 6));
    const std::int64_t length = std::max<std::int64_t>(info.shape.back(), 1);
    info.brick.push_back(in.natural<std::int64_t>(
        "the brick's shape", 1, std::min(length, most_brick_cells / brick_cells), 6));
    cells *= length;
    brick_cells *= info.brick.back();
  }
  info.options.target = static_cast<Target>(in.bits(2));
  info.options.value = in.real();
  info.bound = in.real();
  info.options.effort = in.flag() ? Effort::max : Effort::normal;
  if (in.flag()) info.options.fill = in.real();
  info.options.rewritable = version >= 2 && in.flag();
  return info;
}

int version_of(std::span<const std::byte> stream) {
  return static_cast<int>(stream[signature_bytes]);
}

/// It covers the version too, which decides how the rest is read.
std::uint32_t directory_checksum(std::span<const std::byte> bytes, int version) {
  return checksum_of(bytes) + static_cast<std::uint32_t>(version - 1);
}

/// The directory's bytes, once the stream's two ends and its checksum are found right.
std::span<const std::byte> find_directory(std::span<const std::byte> stream) {
  const std::int64_t present = std::min<std::int64_t>(std::ssize(stream), signature_bytes);
  if (stream.empty() || !std::ranges::equal(stream.first(present), stream_start().first(present))) {
    fail("not a .shz stream");
  }
  if (stream.size() >= start.size() &&
      (version_of(stream) < 1 || version_of(stream) > format_version)) {
    unsupported("the stream has format version {}, and this Shoal reads versions 1 to {}",
                version_of(stream), format_version);
  }
  const std::int64_t room = std::ssize(stream) - std::ssize(start) - std::int64_t{sizeof(Trailer)};
  Trailer trailer{};
  if (room >= 0) std::memcpy(&trailer, stream.last(sizeof trailer).data(), sizeof trailer);
  if (room < 0 || trailer.mark != Trailer{}.mark) {
    fail("the stream is cut off, or has other bytes after it: its end mark is missing");
  }
  if (trailer.directory_bytes > room) damaged("its directory is longer than the stream");
  const auto bytes =
      stream.last(sizeof trailer + trailer.directory_bytes).first(trailer.directory_bytes);
  if (directory_checksum(bytes, version_of(stream)) != trailer.checksum) {
    damaged("its directory fails its checksum");
  }
  return bytes;
}

}  // namespace

std::uint32_t checksum_of(std::span<const std::byte> bytes) {
  return static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), bytes.size()));
}

std::span<const std::byte> stream_start() { return std::as_bytes(std::span(start)); }

Bytes stream_end(const Directory& directory) {
  BitWriter out;
  write_info(out, directory.info);
  for (const auto& recipe : directory.model) {
    out.flag(recipe.has_value());
    if (recipe) write_recipe(out, *recipe);
  }
  for (const Entry& entry : directory.entries) {
    out.natural(entry.bytes, size_order);
    out.bits(entry.checksum, 32);
  }
  Bytes bytes = out.take();
  const Trailer trailer{static_cast<std::uint32_t>(bytes.size()),
                        directory_checksum(bytes, directory.info.version)};
  append(bytes, std::as_bytes(std::span(&trailer, 1)));
  return bytes;
}

std::int64_t stream_end_bytes(std::span<const std::byte> stream) {
  Trailer trailer{};
  if (stream.size() < sizeof trailer) return 0;
  std::memcpy(&trailer, stream.last(sizeof trailer).data(), sizeof trailer);
  return trailer.mark == Trailer{}.mark ? std::int64_t{sizeof trailer} + trailer.directory_bytes
                                        : 0;
}

Directory read_directory(std::span<const std::byte> stream, std::int64_t left_out) {
  const std::span<const std::byte> bytes = find_directory(stream);
  BitReader in(bytes);
  Directory directory;
  directory.info = read_info(in, version_of(stream));
  directory.bricks = Bricks(directory.info.shape, directory.info.brick);
  directory.info.bricks = directory.bricks.count();
  for (auto& recipe : directory.model) {
    if (in.flag()) recipe = read_recipe(in);
  }
  if (const auto& mask = directory.model[mask_role]; mask && mask->is_wavelet()) {
    damaged("the masks' recipe has a wavelet");
  }

  // Entries are kept only as they are read, so a false shape allocates nothing.
  const std::int64_t end = bytes.data() - stream.data() + left_out;
  std::int64_t offset = std::ssize(start);
  for (std::int64_t brick = 0; brick < directory.info.bricks; ++brick) {
    const auto size = in.natural<std::int64_t>("a brick's size", 1, end - offset, size_order);
    directory.entries.push_back({offset, size, static_cast<std::uint32_t>(in.bits(32))});
    offset += size;
  }
  if (offset != end || !in.rest().empty()) damaged("its directory does not match its length");
  return directory;
}

std::span<const std::byte> checked_record(std::span<const std::byte> stream,
                                          const Directory& directory, std::int64_t brick) {
  const Entry& entry = directory.entries[brick];
  const std::span<const std::byte> record = stream.subspan(entry.offset, entry.bytes);
  if (checksum_of(record) != entry.checksum) {
    damaged(fmt::format("brick {} fails its checksum", brick));
  }
  return record;
}

}  // namespace shoal::codec
