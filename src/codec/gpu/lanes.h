#pragma once

// The lanes that a GPU writes, and their way to the host.

#include "codec/cpu/brick_encoder.h"
#include "codec/gpu/batch.h"

namespace shoal::codec {

/// A brick with a lossy grid.
struct Job {
  GpuBrick brick;
  Header header;
};

/// Each lane has a stretch of its own, in 32-bit words: the rows' lanes from a brick's start, with
/// 16 bits for each cell, and the corrections' from its end, with 8.
class GpuLanes {
 public:
  GpuLanes(const GpuBatch& batch, const Recipe& recipe);

  /// `parameters`, with where the lanes lie.
  [[nodiscard]] Parameters described(Parameters parameters = {}) const;
  [[nodiscard]] Bound states() const { return {"states", "vec4u", states_, true}; }
  /// `buffers`, with those of shaders/lane_writer.wgsl.
  [[nodiscard]] std::vector<Bound> writing(const Memory& tables, std::vector<Bound> buffers) const;

  /// The jobs' records, end to end in memory. One is empty if a lane ran out of room, or if the
  /// CPU should look for a smaller kind. `used` says for each job and band whether it is coded.
  [[nodiscard]] std::vector<RecordBytes> fetch(GpuBatch& batch, const Scheme& scheme,
                                               std::span<const Job> jobs, const Memory& used) const;

 private:
  std::int64_t lanes_;
  std::int64_t row_room_;
  std::int64_t brick_room_;
  Memory words_;
  Memory states_;
};

}  // namespace shoal::codec
