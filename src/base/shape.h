#pragma once

#include <shoal/array.h>

#include <string>
#include <string_view>
#include "base/export.h"

namespace shoal {

inline constexpr int max_rank = 8;
inline constexpr std::int64_t max_elements = std::int64_t{1} << 40;

/// "[2, 3]"
SHOAL_PRIVATE_API std::string to_string(const Shape& shape);

/// Throws for a negative length, or a shape past `max_rank` or `max_elements`.
SHOAL_PRIVATE_API std::int64_t element_count(const Shape& shape);

/// Maps a negative axis to its position, or throws in the name of `function`.
int normalize_axis(std::string_view function, std::int64_t axis, int rank);

/// Throws unless `index`, which may count from the end, lies within `length`.
void check_index(std::int64_t index, std::int64_t length);

SHOAL_PRIVATE_API Shape broadcast_shapes(std::string_view function, const Shape& a, const Shape& b);

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return ceil_div(a, b) * b; }

}  // namespace shoal
