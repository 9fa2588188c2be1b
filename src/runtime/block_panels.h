#pragma once

#include "runtime/blocks.h"

namespace shoal {

/// How kernels want blocks: in panels of `width` columns, padded with zeros. Each of these is a row
/// with an entry for each column:
///
///   for each super-block: the scale, and any offset
///     for each block: any i8 multipliers of those; for 5 or 6 bits, a word of high bits
///       words of four unsigned codes of 8 bits, or eight of 4 with the first four in the low bits
///
/// Byte `i` of the word of high bits serves the codes `i`, `i + 4` and so on, from its low end.
/// `format.scale_type` is that of the panels, and may be wider than that of `stored`.
struct BlockPanels {
  BlockFormat stored;
  BlockFormat format;
  std::int64_t depth;
  std::int64_t columns;
  std::int64_t width;

  /// Of one super-block of a panel.
  [[nodiscard]] std::int64_t super_bytes() const;
  [[nodiscard]] std::int64_t panel_bytes() const;
  [[nodiscard]] std::int64_t bytes() const;
  void pack(const std::byte* matrix, std::byte* panels) const;
};

}  // namespace shoal
