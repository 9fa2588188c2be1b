#include "codec/range_reader.h"

#include <algorithm>
#include <utility>

#include "codec/window.h"

namespace shoal::codec {

RangeReader::RangeReader(std::int64_t stream_bytes, Fetch fetch_ranges)
    : fetch_(std::move(fetch_ranges)) {
  const std::int64_t start_bytes = std::min<std::int64_t>(stream_bytes, std::ssize(stream_start()));
  const auto ends_with_last = [&](std::int64_t count) {
    return fetch({{0, start_bytes}, {std::max(start_bytes, stream_bytes - count), stream_bytes}});
  };
  // This holds the directory of about 2,500 bricks, so most streams need no second request.
  constexpr std::int64_t first_guess = 16 << 10;
  std::vector<std::byte> ends = ends_with_last(first_guess);
  if (const std::int64_t needed = stream_end_bytes(ends); needed > first_guess) {
    ends = ends_with_last(needed);
  }
  directory_ = read_directory(ends, stream_bytes - std::ssize(ends));
  start_.assign(ends.begin(), ends.begin() + start_bytes);
}

std::vector<std::byte> RangeReader::fetch(const std::vector<Range>& ranges) const {
  std::vector<Range> joined;
  std::int64_t total = 0;
  for (const Range& range : ranges) {
    total += range.stop - range.start;
    if (!joined.empty() && joined.back().stop == range.start) {
      joined.back().stop = range.stop;
    } else if (range.start < range.stop) {
      joined.push_back(range);
    }
  }
  std::vector<std::byte> bytes = joined.empty() ? std::vector<std::byte>() : fetch_(joined);
  if (std::ssize(bytes) != total) fail("the stream has changed since it was opened");
  return bytes;
}

std::vector<std::byte> RangeReader::stream_of(std::span<const std::int64_t> bricks) const {
  std::vector<Range> ranges;
  for (const std::int64_t brick : bricks) {
    const Entry& entry = directory_.entries[brick];
    ranges.push_back({entry.offset, entry.offset + entry.bytes});
  }
  const std::vector<std::byte> records = fetch(ranges);

  std::vector<std::byte> stream = start_;
  Directory thinned = directory_;
  auto record = records.begin();
  for (std::int64_t brick = 0; brick < info().bricks; ++brick) {
    std::int64_t& bytes = thinned.entries[brick].bytes;
    if (std::ranges::binary_search(bricks, brick)) {
      stream.insert(stream.end(), record, record + bytes);
      record += bytes;
    } else {
      stream.emplace_back();
      bytes = 1;
    }
  }
  const Bytes end = stream_end(thinned);
  stream.insert(stream.end(), end.begin(), end.end());
  return stream;
}

Array RangeReader::read(const Selection& selection) const {
  const std::vector<std::byte> stream =
      stream_of(bricks_in(directory_.bricks, window_of(info().shape, selection)));
  return Reader(stream).read(selection);
}

}  // namespace shoal::codec
