#pragma once

#include <shoal/codec.h>

#include "codec/cpu/layer.h"

namespace shoal::codec {

/// What all the bricks of a stream are encoded with.
struct Scheme {
  Tolerance tolerance;
  Model model;
  /// The size of the recipes. A brick uses them only if it gains enough to pay for them.
  std::int64_t model_bytes = 0;
  std::int64_t bricks = 1;
  Effort effort = Effort::normal;
  /// Roughly the share of a wavelet's bits that go to the bricks' edges.
  double edge_share = 0;

  /// Whether a coded record is so small that no other kind need be tried.
  [[nodiscard]] bool settles_for(std::size_t record_bytes, std::size_t cell_bytes) const {
    return record_bytes + model_bytes < cell_bytes / 2;
  }
};

/// The record of a brick for which `is_flat` holds.
RecordBytes flat_record(DType dtype, const Survey& survey);

/// The record of a brick whose cells all have these bytes.
RecordBytes constant_record(DType dtype, std::span<const std::byte> cell);

/// Encodes on the CPU, in whichever way is smallest.
RecordBytes encode_brick(const Cells& cells, const Scheme& scheme);

}  // namespace shoal::codec
