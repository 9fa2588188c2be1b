#pragma once

#include <algorithm>

#include "base/shape.h"

namespace shoal::cpu {

struct Range {
  std::int64_t first;
  std::int64_t count;
};

inline Range nth_range(std::int64_t index, std::int64_t step, std::int64_t total) {
  return {index * step, std::min(step, total - index * step)};
}

/// A multiple of `unit` that cuts `total` into like parts of up to about `most`.
inline std::int64_t even_step(std::int64_t total, std::int64_t most, std::int64_t unit) {
  return round_up(ceil_div(total, ceil_div(total, most)), unit);
}

}  // namespace shoal::cpu
