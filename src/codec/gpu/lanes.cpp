#include "codec/gpu/lanes.h"

#include "codec/format/directory.h"
#include "runtime/parallel.h"

namespace shoal::codec {
namespace {

constexpr std::int64_t segment_room = segment_cells / 4;

struct LaneState {
  std::uint32_t state;
  std::uint32_t words;
  std::array<std::uint32_t, 2> kernels_own;
};

/// In bytes, as shaders/gather_lanes.wgsl reads it.
struct LanePlace {
  std::uint32_t start;
  std::uint32_t size;
};

}  // namespace

GpuLanes::GpuLanes(const GpuBatch& batch, const Recipe& recipe)
    : lanes_(most_lanes + segments_of(batch.nominal(), recipe)),
      row_room_(ceil_div(rows_of(batch.nominal()), most_lanes) * batch.nominal()[last_axis] / 2 +
                16),
      brick_room_(lanes_of(batch.nominal()) * row_room_ + (lanes_ - most_lanes) * segment_room),
      words_(batch.gpu().allocate(batch.count() * brick_room_ * 4)),
      states_(upload(batch.gpu(), std::vector<LaneState>(batch.count() * lanes_))) {}

Parameters GpuLanes::described(Parameters parameters) const {
  return parameters.add("brick_lanes", lanes_)
      .add("row_room", row_room_)
      .add("segment_room", segment_room)
      .add("brick_room", brick_room_);
}

std::vector<Bound> GpuLanes::writing(const Memory& tables, std::vector<Bound> buffers) const {
  buffers.insert(buffers.end(),
                 {{"tables", "u32", tables}, {"words", "u32", words_, true}, states()});
  return buffers;
}

std::vector<RecordBytes> GpuLanes::fetch(GpuBatch& batch, const Scheme& scheme,
                                         std::span<const Job> jobs, const Memory& used) const {
  Backend& gpu = batch.gpu();
  const Recipe& recipe = *scheme.model[jobs[0].header.role];
  const std::int64_t bands = std::ssize(recipe.bands);
  const auto is_used = download<std::uint32_t>(gpu, used, jobs.size() * bands);
  const std::size_t all_lanes = jobs.size() * lanes_;
  const Buffer<LaneState> states(std::ssize(jobs) * lanes_);
  gpu.download(states_, std::as_writable_bytes(std::span(states.data(), all_lanes)));

  std::vector<Bytes> fields(jobs.size());
  std::vector<std::uint32_t> starts(jobs.size() + 1);
  const Buffer<LanePlace> room(std::ssize(jobs) * lanes_);
  const std::span places(room.data(), all_lanes);
  const auto lay_out = [&](std::int64_t job) {
    Extent extent{};
    std::ranges::copy(jobs[job].brick.extent, extent.begin());
    const std::span own = places.subspan(job * lanes_, lanes_);
    std::ranges::fill(own, LanePlace{});
    std::vector<std::int64_t> lengths;
    lengths.reserve(lanes_);
    std::uint32_t size = 0;
    bool fits = true;
    for (std::int64_t lane = 0; lane < most_lanes + segments_of(extent, recipe); ++lane) {
      if (lane >= lanes_of(extent) && lane < most_lanes) continue;
      const auto [state, count, unused] = states[job * lanes_ + lane];
      fits &= count <= 2 * (lane < most_lanes ? row_room_ : segment_room);
      lengths.push_back(count + ceil_div(std::bit_width(state), 16));
      own[lane] = {size, static_cast<std::uint32_t>(2 * lengths.back())};
      size += own[lane].size;
    }
    Header header = jobs[job].header;
    for (std::int64_t band = 0; band < bands; ++band) {
      header.empty.push_back(is_used[job * bands + band] == 0);
    }
    fields[job] = coded_fields(header, lengths, DType::f32);
    size += fields[job].size();
    if (fits && scheme.settles_for(size, cells_of(extent) * sizeof(float))) {
      starts[job + 1] = size;
    } else {
      std::ranges::fill(own, LanePlace{});
    }
  };
  parallel_ranges(std::ssize(jobs), 16, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t job = first; job < end; ++job) lay_out(job);
  });
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    starts[job + 1] += starts[job];
    for (LanePlace& place : places.subspan(job * lanes_, lanes_)) {
      place.start += starts[job] + fields[job].size();
    }
  }

  std::vector<RecordBytes> records(jobs.size());
  if (starts.back() == 0) return records;
  const Memory gathered = gpu.allocate(round_up(starts.back(), 4));
  batch.add({"gather_lanes"}, described(),
            {{"places", "vec2u", gpu.upload(std::as_bytes(places))},
             {"states", "vec4u", states_},
             {"words", "u32", words_},
             {"gathered", "atomic<u32>", gathered, true}},
            lanes_, gpu::moving_cost(brick_room_));
  batch.flush();
  const Buffer<std::byte> all(starts.back());
  const auto take = [&](std::size_t offset, std::span<const std::byte> piece) {
    const std::size_t end = offset + piece.size();
    const std::int64_t first = std::ranges::upper_bound(starts, offset) - starts.begin() - 1;
    parallel_for(std::ranges::lower_bound(starts, end) - starts.begin() - first, [&](auto at) {
      const std::int64_t job = first + at;
      const std::size_t from = std::max<std::size_t>(starts[job], offset);
      const std::size_t to = std::min<std::size_t>(starts[job + 1], end);
      if (from == to) return;
      std::memcpy(all.data() + from, piece.data() + (from - offset), to - from);
      if (to < starts[job + 1]) return;
      RecordBytes& record = records[job] = {all, starts[job], starts[job + 1] - starts[job]};
      std::ranges::copy(fields[job], record.begin());
      const Header& header = jobs[job].header;
      record.summary = {checksum_of(record), header.role, !header.specials.empty()};
    });
  };
  gpu.download_in_pieces(gathered, starts.back(), take);
  return records;
}

}  // namespace shoal::codec
