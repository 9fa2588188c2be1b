#pragma once

// Exporters spell out what attention's kernels do by themselves. These look back through an
// operand's pending nodes for one that needs no copy.

#include <shoal/array.h>

#include <optional>

namespace shoal::onnx {

/// `swapaxes(x, -1, -2)`, also where `x` was transposed between two reshapes of its batch.
Array untransposed(const Array& x);

/// A key and value from before their heads were repeated, if both were.
void drop_repeated_heads(Array& key, Array& value);

/// The same mask without the axes that it is broadcast along; nothing if it is 0 throughout.
std::optional<Array> compact_mask(const Array& mask);

}  // namespace shoal::onnx
