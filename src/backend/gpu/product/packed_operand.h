#pragma once

#include <optional>

#include "backend/gpu/gpu.h"
#include "runtime/block_panels.h"

namespace shoal::gpu {

inline const AxisOrder last_two_swapped{0, 1, 2, 3, 5, 4};

/// How a kernel needs an operand's rows to lie.
enum class Packing : std::uint8_t {
  any,
  /// Whole, aligned quads of the operand's own type.
  quads,
  /// Whole, aligned words of eight f16, for matrix units.
  words,
};

/// A product's operand, used in place where it already lies as it must. Otherwise it is packed, and
/// its rows are padded with zeros: once if it is constant, and else on each run.
class PackedOperand {
 public:
  /// `view` has six axes, with the rows along the last.
  PackedOperand(Gpu& gpu, const Operand& operand, const Layout& view, bool sizes_vary,
                Packing packing);

  /// The weights of a product that has them in blocks. Its layout has no strides.
  PackedOperand(Gpu& gpu, const Launch& launch, std::size_t input = 1);

  /// Where the elements lie in what `on_device` returns.
  [[nodiscard]] const Layout& layout() const { return layout_; }
  Memory on_device(Storage& storage) const;

 private:
  Gpu* gpu_;
  bool is_constant_;
  WeightFormat format_;
  Layout layout_;
  std::optional<Dispatch> pack_;
  std::optional<BlockPanels> blocks_;
};

}  // namespace shoal::gpu
