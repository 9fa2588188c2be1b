#pragma once

#include <functional>

#include "backend/cpu/fft/block.h"
#include "runtime/launch.h"

namespace shoal::cpu {

using FourierKind = work::Fourier::Kind;

/// Whether a real transform runs as a complex one of half the length.
inline bool packs_pairs(FourierKind kind, std::int64_t length) {
  return kind != FourierKind::whole && length % 2 == 0;
}

/// Forward transforms of `sets` times `lines` lines. An inverse transform is a forward one between
/// conjugates. The output may be the input, if they are laid out alike.
template <class T>
struct Batch {
  const T* input;
  Lines input_lines;
  T* output;
  Lines output_lines;
  std::int64_t lines;
  std::int64_t sets = 1;
  std::int64_t input_set_step = 0;
  std::int64_t output_set_step = 0;
  /// Multiplies the input's imaginary parts.
  T sign = 1;
  /// Each part multiplies that part of the result.
  std::complex<T> scales = {1, 1};
  /// If set, it may change each transformed block, and is told the number of its first line.
  std::function<void(T*, std::int64_t)> finish = nullptr;
};

/// Transforms many lines at once, one in each lane.
template <class T>
class BatchPlan {
 public:
  BatchPlan(FourierKind kind, std::int64_t length);

  [[nodiscard]] std::size_t bytes() const { return block_.bytes() + bytes_of(untangling_); }

  /// Real lines come as `Packing::real`. `to_real` is always inverse, and takes no signs.
  void run(Batch<T> batch) const;

 private:
  void run_group(const Batch<T>& batch, std::int64_t set, std::int64_t first,
                 const Blocks<T>& blocks) const;
  void transform(T* block) const;

  FourierKind kind_;
  bool pairs_;
  BlockPlan<T> block_;
  Table<T> untangling_;
  /// The cell where the input starts: past the block's own room if a step comes before the passes.
  std::int64_t input_cell_;
};

}  // namespace shoal::cpu
