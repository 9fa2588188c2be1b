#pragma once

// Exporters write `x[a:b] = y` and `x[..., k] = y` with a list of every index, and a mask often
// picks every row. Where constant indices are that regular, nothing needs to be looked up.

#include <shoal/array.h>

#include <optional>

namespace shoal::onnx {

/// `gather_nd` as a view, if the indices name adjacent rows.
std::optional<Array> gather_regular(const Array& x, const Array& indices);

/// `scatter_nd` that replaces, if they name adjacent rows or one place along the last axis.
std::optional<Array> scatter_regular(const Array& x, const Array& indices, const Array& updates);

}  // namespace shoal::onnx
