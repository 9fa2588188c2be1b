#pragma once

#include <cstddef>
#include <cstdint>

#include "base/layout.h"

namespace shoal::cpu {

/// Copies `rows` runs of `width` elements of `size` bytes. Steps and strides count elements.
void copy_rows(std::byte* target, std::int64_t target_step, const std::byte* source,
               std::int64_t source_step, std::int64_t source_stride, std::int64_t rows,
               std::int64_t width, std::size_t size);

/// Copies `count` elements of a view, from row-major position `first`, to dense memory. `source`
/// is the view's first element.
void gather(const Layout& view, const std::byte* source, std::int64_t first, std::int64_t count,
            std::byte* target);

}  // namespace shoal::cpu
