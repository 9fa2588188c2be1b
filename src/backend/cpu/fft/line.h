#pragma once

#include <memory>
#include <optional>

#include "backend/cpu/fft/batch.h"
#include "runtime/storage.h"

namespace shoal::cpu {

/// A transform of one dense line of length `rows * columns`, as two batches of shorter ones.
template <class T>
class SplitPlan {
 public:
  using Complex = std::complex<T>;

  /// `real` promises a real input of odd length, and keeps only the first half of the rows.
  SplitPlan(std::int64_t rows, std::int64_t columns, bool real);

  [[nodiscard]] std::size_t bytes() const;

  /// `sign` and `scales` are as in `Batch`. The input and the output must not overlap.
  void run(const T* input, Packing packing, T sign, Complex scales, Complex* output) const;

  /// Writes the first half of a real input's transform in order, from what `run` kept.
  void unfold(const Complex* kept, Complex* output) const;
  /// The elements that `run` writes.
  [[nodiscard]] std::int64_t output_length() const { return kept_rows_ * columns_; }

 private:
  std::int64_t rows_;
  std::int64_t kept_rows_;
  std::int64_t columns_;
  BatchPlan<T> first_;
  BatchPlan<T> second_;
  /// The twiddle of a row and a column is that of the block's first column times that of the lane.
  Table<T> block_twiddles_;
  Memory lane_twiddles_;
};

/// Transforms one dense line at a time, and still fills every lane and thread.
template <class T>
class LinePlan {
 public:
  using Complex = std::complex<T>;

  LinePlan(FourierKind kind, std::int64_t length);

  [[nodiscard]] std::size_t bytes() const;

  /// `input` holds all that the transform needs, and `packing` says whether it is real.
  void run(const T* input, Packing packing, bool inverse, T scale, T* output) const;

 private:
  void run_complex(const T* input, Packing packing, T sign, Complex scales, Complex* output) const;
  void from_real(const T* input, T scale, Complex* output) const;
  void to_real(const Complex* input, T scale, T* output) const;
  void untangle(Complex* line, T scale) const;

  FourierKind kind_;
  bool pairs_;
  /// Of the complex transform.
  std::int64_t length_;
  /// Of the length itself if it splits well, and otherwise of Bluestein's convolution.
  std::optional<SplitPlan<T>> split_;
  Table<T> chirps_;
  Table<T> spectrum_;
  Table<T> untangling_;
};

}  // namespace shoal::cpu
