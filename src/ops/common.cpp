#include "ops/common.h"

#include <algorithm>

namespace shoal {

void require_integers(std::string_view function, const Array& indices) {
  if (!is_integer(indices.dtype())) {
    fail("{}: indices must be integers, not {}", function, name_of(indices.dtype()));
  }
}

Array one_where_equal(const Array& a, const Array& b) { return relu(1 - abs(a - b)); }

Axes normalize_axes(std::string_view function, const Axes& axes, int rank) {
  Axes positions;
  for (const int axis : axes) {
    const int position = normalize_axis(function, axis, rank);
    if (std::ranges::find(positions, position) != positions.end()) {
      fail("{}: axis {} is named twice", function, axis);
    }
    positions.push_back(position);
  }
  return positions;
}

}  // namespace shoal
