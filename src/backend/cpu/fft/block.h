#pragma once

#include "backend/cpu/fft/tables.h"
#include "backend/cpu/simd/fourier.h"

namespace shoal::cpu {

/// Whether passes alone transform this length.
bool has_small_factors(std::int64_t length);

/// Mixed-radix passes over a block, in place. Element `i` must start in cell `slots()[i]`, and the
/// result is in order.
template <class T>
class Passes {
 public:
  explicit Passes(std::int64_t length);

  [[nodiscard]] std::int64_t length() const { return std::ssize(slots_); }
  [[nodiscard]] const std::vector<std::uint32_t>& slots() const { return slots_; }
  [[nodiscard]] std::size_t bytes() const;

  /// `real` promises a real input of odd length, and asks for the first half of the result only.
  void run(T* block, bool real = false) const { run_first(std::ssize(passes_), block, real); }

 private:
  struct Pass {
    int radix;
    std::int64_t span;
    Table<T> roots;
    Table<T> twiddles;
  };

  void run_first(std::int64_t count, T* block, bool real) const;
  void run_one(const Pass& pass, std::int64_t groups, T* block, bool real) const;

  std::vector<Pass> passes_;
  std::vector<std::uint32_t> slots_;
};

/// A forward transform of any length in each lane of a block, with the contract of `Passes`.
template <class T>
class BlockPlan {
 public:
  explicit BlockPlan(std::int64_t length);

  [[nodiscard]] std::int64_t length() const { return length_; }
  /// They fill the first `length()` cells. One more slot names the next cell, which is spare.
  [[nodiscard]] Slots slots() const { return slots_.data(); }
  /// The room that a block needs.
  [[nodiscard]] std::int64_t cells() const;
  [[nodiscard]] std::size_t bytes() const;

  void run(T* block, bool real = false) const;

 private:
  enum class Method : std::uint8_t { passes, rader, bluestein };

  static Method method_for(std::int64_t length);
  void prepare_rader();
  void prepare_convolution(const Table<double>& filter);
  void run_rader(T* block) const;
  void run_bluestein(T* block) const;

  std::int64_t length_;
  Method method_;
  Passes<T> passes_;
  std::vector<std::uint32_t> slots_;
  /// The filter's spectrum, over its length.
  Table<T> spectrum_;
  /// The slot of element -i. Read backwards, a forward transform is an inverse one.
  std::vector<std::uint32_t> inverse_slots_;
  std::vector<std::uint32_t> rader_outputs_;
  Table<T> chirps_;
};

}  // namespace shoal::cpu
