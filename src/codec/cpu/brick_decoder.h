#pragma once

#include "codec/cells.h"
#include "codec/format/record.h"

namespace shoal::codec {

struct DecodedBrick {
  Cells cells;
  /// In a preview, the brick's cell i along an axis is best matched by cell i >> halvings.
  Extent halvings{};
};

/// Decodes on the CPU. Above level 0, it leaves out the wavelet's finest `level` octaves.
DecodedBrick decode_brick(const Record& record, DType dtype, const Extent& extent,
                          const Model& model, int level = 0);

}  // namespace shoal::codec
