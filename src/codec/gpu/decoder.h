#pragma once

#include "codec/gpu/batch.h"
#include "codec/window.h"

namespace shoal::codec {

/// The current GPU, unless this is work for the CPU.
Backend* gpu_for_decoding(DType dtype, const Window& window);

/// Uploads the bricks of a window, and plans their decoding.
class GpuDecoder {
 public:
  GpuDecoder(Backend& gpu, const Directory& directory, std::span<const Wanted> wanted,
             const Window& window);

  /// The window's cells, which the GPU may still be writing.
  [[nodiscard]] const Memory& decode();

 private:
  using Group = std::span<const Wanted* const>;

  /// Batches run one after another, so they share what the kernels work in.
  Memory scratch(int slot, std::int64_t words);
  [[nodiscard]] GpuBrick placed(GpuBrick brick, const Box& box) const;
  [[nodiscard]] Parameters window_parameters() const;
  void add_ready(Group group);
  void add_coded(Group group, int role);

  Backend& gpu_;
  const Directory& directory_;
  Window window_;
  Memory output_;
  std::array<std::pair<std::int64_t, Memory>, 5> scratch_;
  std::vector<GpuBatch> batches_;
};

}  // namespace shoal::codec
