#pragma once

// The constants that Fourier passes read. They are computed on the host in double precision, since
// a GPU's sine is inexact, and are shared by all the plans that are alive.

#include <complex>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "backend/gpu/fft/group.h"

namespace shoal::gpu {

/// Memory on the GPU that is filled when first needed.
class Table {
 public:
  Table(std::size_t bytes, std::function<Memory()> make) : bytes_(bytes), make_(std::move(make)) {}

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  const Memory& memory() {
    const std::scoped_lock lock(mutex_);
    if (!memory_) memory_ = make_();
    return memory_;
  }

 private:
  std::size_t bytes_;
  std::function<Memory()> make_;
  std::mutex mutex_;
  Memory memory_;
};

using SharedTable = std::shared_ptr<Table>;

class Tables {
 public:
  Tables(Gpu& gpu, bool is_double) : gpu_(&gpu), is_double_(is_double) {}

  /// Each stage's twiddles, as [power - 1, position in its span].
  [[nodiscard]] SharedTable stage_roots(const GroupPlan& plan) const;
  /// Any root of `n` is a product of two of these: the first `fine_roots(n)`, and every such.
  [[nodiscard]] SharedTable long_roots(std::int64_t n) const;
  static std::int64_t fine_roots(std::int64_t n);
  /// Roots 0 to `half` of twice that.
  [[nodiscard]] SharedTable real_roots(std::int64_t half) const;
  [[nodiscard]] SharedTable chirp(std::int64_t n) const;

  /// Records a transform of its argument, and returns the result.
  using Transform = std::function<Memory(const Memory&)>;

  /// The transformed kernel of Bluestein's convolution of `length`, for a transform of `n`.
  [[nodiscard]] SharedTable spectrum(std::int64_t n, std::int64_t length,
                                     Transform transform) const;

 private:
  using Values = std::function<std::complex<double>(std::int64_t)>;

  [[nodiscard]] std::size_t bytes_of(std::int64_t count) const {
    return count * (is_double_ ? 16 : 8);
  }
  [[nodiscard]] Memory upload(std::int64_t count, const Values& values) const;
  [[nodiscard]] SharedTable shared(const std::string& name, std::size_t bytes,
                                   std::function<Memory()> make) const;
  [[nodiscard]] SharedTable of_values(const std::string& name, std::int64_t count,
                                      Values values) const;

  Gpu* gpu_;
  bool is_double_;
};

}  // namespace shoal::gpu
