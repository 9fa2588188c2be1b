#pragma once

// A recipe's bands, as the kernels see them.

#include "codec/gpu/batch.h"

namespace shoal::codec {

/// As `Band` in shaders/brick.wgsl.
struct alignas(16) GpuBand {
  GpuBand(const Recipe& recipe, std::span<const Place> places, int index);

  GpuNode node;
  std::array<GpuNode, link_count> links{};
  std::array<std::int32_t, round_up(most_terms, 4)> weights{};
  std::array<std::int32_t, round_up(most_terms, 4)> gains{};
  /// The sum of the taps' weights.
  std::int32_t tap_weights;
  std::int32_t precision;
  std::int32_t bias;
  std::int32_t step;
  std::int32_t rounding;
  std::array<std::int32_t, 3> unused{};
};

/// A kernel that includes shaders/forecast.wgsl. `band` is its WGSL for the current `Band`.
Shader forecasting(std::string kernel, const Recipe& recipe, std::string_view band);

/// All of a recipe's bands on the GPU, so that one dispatch can do them all. A wavelet has up to
/// 48, and most are too small to fill a GPU.
class GpuBands {
 public:
  GpuBands(const GpuBatch& batch, const Recipe& recipe);

  [[nodiscard]] int count() const { return static_cast<int>(extents_.size()); }
  /// In a brick that no edge cuts short.
  [[nodiscard]] const Extent& extent_of(int band) const { return extents_[band]; }
  [[nodiscard]] Bound table() const { return {"bands", "Band", table_}; }

  /// Adds a kernel with `tiles_of(band)` workgroups for each band of each brick. It also gets
  /// `bands`, and in `tiles` each workgroup's band and its number there.
  void add(GpuBatch& batch, const Shader& shader, Parameters parameters, std::vector<Bound> buffers,
           const std::function<std::int64_t(int)>& tiles_of, double brick_cost) const;

 private:
  std::vector<Extent> extents_;
  Memory table_;
};

}  // namespace shoal::codec
