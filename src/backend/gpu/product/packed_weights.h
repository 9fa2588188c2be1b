#pragma once

#include <optional>

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// A product's second operand, as rows of whole, aligned quads. It is used in place where it
/// already lies so. Otherwise it is packed: once if it is constant, and else on each run.
class PackedWeights {
 public:
  /// `view` has six axes, with the rows along the last. With `any_layout`, it is never packed.
  PackedWeights(Gpu& gpu, const Operand& operand, const Layout& view, bool sizes_vary,
                bool any_layout = false);

  /// Where the elements lie in what `on_device` returns.
  [[nodiscard]] const Layout& layout() const { return layout_; }
  Memory on_device(Storage& storage) const;

 private:
  Gpu* gpu_;
  Operand operand_;
  Layout layout_;
  std::optional<Dispatch> pack_;
};

}  // namespace shoal::gpu
