#pragma once

// Small steps along axes, which compositions share.

#include <shoal/ops.h>

namespace shoal {

/// The number of elements in the axes from `first` up to, and without, `last`.
std::int64_t span_size(const Array& x, int first, int last);
/// The lengths of the axes from `first` on, or of those before `last`.
Shape shape_from(const Array& x, int first);
Shape shape_before(const Array& x, int last);
Shape joined(Shape head, const Shape& tail);

/// `x` at one place along an axis, without that axis.
Array nth(const Array& x, int axis, std::int64_t index);
/// A vector shaped to broadcast along `axis` of an array with `rank` axes.
Array along_axis(const Array& vector, int axis, int rank);
/// 0, 1, 2 and so on along `axis` of `x`, shaped to broadcast against it.
Array positions(const Array& x, int axis, DType dtype = DType::i64);
/// The faster of i32 and i64 that can count `size` elements.
DType counting_type(std::int64_t size);

Array pad_along(const Array& x, int axis, std::int64_t before, std::int64_t after,
                PadMode mode = PadMode::constant, const Array& value = 0);
/// `axis` moved to the place `target`; the others keep their order.
Array move_axis(const Array& x, int axis, int target);

}  // namespace shoal
