#pragma once

#include <shoal/ops.h>

namespace shoal {

// Windows over three or more spatial axes, from those over one fewer. The arguments are checked,
// the window's lists are filled in, and the arrays have the type of the result, whose `shape` is
// given.

Array conv_by_planes(const Array& x, const Array& weight, const Window& window, std::int64_t groups,
                     const Shape& shape);
Array conv_transpose_by_planes(const Array& x, const Array& weight, const Window& window,
                               std::int64_t groups, const Shape& shape);
Array pool_by_planes(const Array& x, const Shape& kernel, const Window& window, bool average,
                     const Shape& shape);

/// Each as [tap, window]. Padding is not `inside`, and has the place of the nearest element.
struct Taps {
  Array places;  ///< among a channel's row-major elements
  Array inside;
};

/// Of the windows over `x` that give `result`.
Taps taps_of(const Array& x, const Array& result, const Shape& kernel, const Window& window);

}  // namespace shoal
