#pragma once

#include <shoal/indexing.h>

namespace shoal {

/// Where `take_along_axis` picks, among the row-major elements of `x`. Off `axis`, `indices` either
/// `broadcasts`, or may be shorter and then covers only the first positions.
Array places_along(std::string_view function, const Array& x, const Array& indices, int axis,
                   bool broadcasts);

}  // namespace shoal
