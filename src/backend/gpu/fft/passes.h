#pragma once

#include <vector>

#include "backend/gpu/fft/tables.h"

namespace shoal::gpu {

/// The dispatches that do one batch of transforms, whose arrays all fit on the device.
class FourierPasses {
 public:
  /// `input` gives the type and the offset.
  FourierPasses(Gpu& gpu, const work::Fourier& work, const Layout& input);

  /// The largest array that one transform of `work` needs along the way, or ends with, in bytes.
  static std::int64_t working_bytes(const Gpu& gpu, const work::Fourier& work, DType input);

  /// The result goes to `output`, if that is given.
  Memory run(Memory input, const Memory& output = nullptr) const;
  [[nodiscard]] std::size_t table_bytes() const;

  struct Pass {
    Dispatch dispatch;
    std::vector<SharedTable> tables;
    std::size_t output_bytes;
  };

 private:
  Gpu* gpu_;
  std::vector<Pass> passes_;
};

}  // namespace shoal::gpu
