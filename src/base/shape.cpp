#include "base/shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_kinds.h"
#include "base/per_axis.h"

namespace shoal {

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

void refuse_rank(std::size_t rank) {
  unsupported("an array has at most {} dimensions, not {}", max_rank, rank);
}

std::int64_t element_count(const Shape& shape) {
  if (shape.size() > max_rank) refuse_rank(shape.size());
  // Empty axes are left out of the limit, so that an empty array's strides cannot overflow.
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t length : shape) {
    if (length < 0) fail("the shape {} has a negative length", to_string(shape));
    if (length == 0) {
      empty = true;
    } else if (length > max_elements / count) {
      fail("the shape {} is past the limit of 2^40 elements", to_string(shape));
    } else {
      count *= length;
    }
  }
  return empty ? 0 : count;
}

int normalize_axis(std::string_view function, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail_as<BadAxis>("{}: axis {} is out of range for {} dimensions", function, axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void check_index(std::int64_t index, std::int64_t length) {
  if (index < -length || index >= length) {
    fail_as<BadIndex>("take: index {} is out of range for an axis of length {}", index, length);
  }
}

Shape broadcast_shapes(std::string_view function, const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  auto length = result.end() - std::ssize(shorter);
  for (const std::int64_t other : shorter) {
    if (*length == 1) {
      *length = other;
    } else if (other != 1 && other != *length) {
      fail("{}: shapes do not broadcast: {} and {}", function, to_string(a), to_string(b));
    }
    ++length;
  }
  return result;
}

}  // namespace shoal
