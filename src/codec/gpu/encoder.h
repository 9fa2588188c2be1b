#pragma once

#include "codec/gpu/batch_encoder.h"
#include "codec/source.h"

namespace shoal::codec {

/// The current GPU, unless this is work for the CPU.
Backend* gpu_for_encoding(const Info& info);

/// Encodes as many bricks from `first` on as suit the GPU at once. It works in four stages, each
/// of which needs more of the scheme, and only the last waits for the GPU.
class GpuEncoder {
 public:
  /// Needs the mask's weights. If the scheme has a wavelet, it starts to split the bricks, which
  /// does no harm if a later scheme has none. `surveys` are of all the bricks.
  GpuEncoder(Backend& gpu, Source& source, const Scheme& scheme, std::int64_t first,
             std::span<const Survey> surveys);

  /// Needs the lossy recipe's tree. This stage and the next may be left out.
  void transform(const Scheme& scheme);

  /// Needs all but the tables.
  void model(const Scheme& scheme);

  /// Just what `encode_brick` would give, or empty records for the bricks that are flat, exact or
  /// nearly incompressible.
  [[nodiscard]] std::vector<RecordBytes> finish(const Scheme& scheme);

 private:
  Backend& gpu_;
  std::span<const Survey> surveys_;
  std::vector<RecordBytes> records_;
  /// Where each of the batch's jobs is among the records.
  std::vector<std::int64_t> places_;
  std::optional<BatchEncoder> batch_;
};

}  // namespace shoal::codec
