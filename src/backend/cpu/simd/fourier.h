#pragma once

// The inner loops of Fourier transforms. Most work on a block, which holds one transform in each
// lane of a vector. A block is an array of cells, and a cell is a vector of real parts followed by
// one of imaginary parts. So arithmetic never crosses lanes, and every length vectorises alike.

#include <complex>
#include <cstdint>

namespace shoal::cpu {

/// The cell that each element goes to. Null leaves them in order.
using Slots = const std::uint32_t*;

/// The largest prime that a pass takes. Up to here, p² / 2 products beat a convolution.
inline constexpr int largest_pass_radix = 61;

/// Joins each `radix` neighbouring transforms of length `span` into one, in place.
template <class T>
struct PassArguments {
  int radix;
  std::int64_t span;
  std::int64_t groups;
  /// The roots of order `radix`.
  const std::complex<T>* roots;
  /// `radix - 1` for each butterfly.
  const std::complex<T>* twiddles;
  /// The signals are real and of odd length, so only the first half of each transform is kept.
  bool real;

  [[nodiscard]] std::int64_t butterflies() const { return real ? span / 2 + 1 : span; }
};

template <class T>
struct FourierKernels {
  using Complex = std::complex<T>;

  std::int64_t lanes;
  void (*pass)(const PassArguments<T>&, T* block);
  /// Cell `i`, times `factors[i]` unless they are null, goes to its slot in `target`.
  void (*multiply)(const T* block, const Complex* factors, std::int64_t count, Slots, T* target);
  /// Multiplies cell `i` by `factors[i]` and by cell `i` of `lane_factors`.
  void (*twist)(T* block, const Complex* factors, const T* lane_factors, std::int64_t count);
  /// Turns cells 0 to `half` of the spectrum of real pairs into twice that of the real signal.
  /// On conjugates, the same step leads back. `factors` are from `untangling_factors`.
  void (*untangle)(const T* block, const Complex* factors, std::int64_t half, Slots, T* target);
  /// Turns the first half of a spectrum of odd length into the Hartley transform, which is real.
  void (*to_hartley)(const T* block, std::int64_t length, Slots, T* target);

  // These two work on one line of ordinary complex numbers, and may do so in place.

  /// The products, with `sign` on the line's imaginary parts, and each part of `scales` on that
  /// part of the result.
  void (*multiply_line)(const Complex* line, T sign, const Complex* factors, Complex scales,
                        std::int64_t count, Complex* target);
  /// `untangle` and scale elements `k` and `half - k`, for `k` from `from` up to `to`.
  void (*untangle_line)(Complex* line, const Complex* factors, std::int64_t half, T scale,
                        std::int64_t from, std::int64_t to);
};

template <class T>
const FourierKernels<T>& fourier_kernels();
template <>
const FourierKernels<float>& fourier_kernels();
template <>
const FourierKernels<double>& fourier_kernels();

enum class Packing : std::uint8_t {
  complex,
  /// Real numbers, one to a cell.
  real,
  /// Real numbers, two to a cell.
  real_pairs,
};

/// Lines of an array that lie evenly apart. Steps are in real numbers.
struct Lines {
  Packing packing;
  std::int64_t length;
  std::int64_t step;
  std::int64_t line_step;

  /// Real numbers in an element.
  [[nodiscard]] std::int64_t width() const { return packing == Packing::complex ? 2 : 1; }
};

/// Blocks, `step` real numbers apart, whose first `lines` lanes are in use.
template <class T>
struct Blocks {
  T* data;
  std::int64_t step;
  std::int64_t lines;
};

template <class T>
struct LaneKernels {
  /// `sign` multiplies the imaginary parts of cells. What the lines do not fill is left as it is.
  void (*gather)(const T* source, Lines, T sign, Slots, Blocks<T>);
  /// Each part of `scales` multiplies that part of the cells.
  void (*scatter)(Blocks<T>, std::complex<T> scales, Lines, T* target);
};

template <class T>
const LaneKernels<T>& lane_kernels();
template <>
const LaneKernels<float>& lane_kernels();
template <>
const LaneKernels<double>& lane_kernels();

}  // namespace shoal::cpu
