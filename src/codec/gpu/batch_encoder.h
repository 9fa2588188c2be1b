#pragma once

#include "codec/gpu/lanes.h"

namespace shoal::codec {

/// The kernels that encode a batch of jobs with one role, in the stages of `GpuEncoder`.
class BatchEncoder {
 public:
  BatchEncoder(Backend& gpu, const Scheme& scheme, const Extent& nominal, Memory input,
               std::vector<Job> jobs);

  void transform(const Scheme& scheme);
  void model(const Scheme& scheme);
  [[nodiscard]] std::vector<RecordBytes> finish(const Scheme& scheme);

 private:
  [[nodiscard]] Memory arena() const;
  [[nodiscard]] Parameters reading(Parameters parameters = {}) const;

  /// Splits the bricks if the role is a wavelet's. Another may still take its place.
  void begin(const Scheme& scheme, Role role);
  void add_mask(const Recipe& recipe);
  void add_splitting(const Recipe& recipe);
  void add_quantising(const Recipe& recipe);
  void add_modelling(const Recipe& recipe, const Memory& symbols, bool is_mask);
  void add_writing(const Recipe& recipe, const Memory& tables, const Memory& symbols, bool is_mask);

  std::vector<Job> jobs_;
  /// `role_count` until one is begun.
  Role role_ = role_count;
  Valid valid_;
  GpuBatch batch_;
  Bound input_;
  /// For the wavelet. Afterwards the first has the symbols, and the second the misses.
  std::array<Memory, 2> arenas_;
  Memory values_;
  /// Null unless a job has special cells.
  Memory mask_symbols_;
  /// For each job and band, whether it is not empty.
  Memory used_;
  std::optional<GpuLanes> lanes_;
  bool is_modelled_ = false;
};

}  // namespace shoal::codec
