#include <algorithm>
#include <span>

#include "graph/compiled.h"
#include "graph/precision.h"
#include "ops/common.h"
#include "ops/complex.h"
#include "runtime/launch.h"

namespace shoal {
namespace {

/// A launch binds only a few inputs, so many are joined as a tree.
Array join(std::span<const Array> parts, int axis) {
  if (parts.size() == 1) return parts.front();
  const auto share =
      static_cast<std::size_t>(ceil_div(std::ssize(parts), work::Concatenate::max_inputs));
  Shape shape = parts.front().shape();
  shape[axis] = 0;
  std::vector<Array> inputs;
  for (std::size_t first = 0; first < parts.size(); first += share) {
    inputs.push_back(join(parts.subspan(first, std::min(share, parts.size() - first)), axis));
    shape[axis] += inputs.back().shape(axis);
  }
  return Node::make(primitive::Concatenate{axis}, parts.front().dtype(), std::move(shape),
                    std::move(inputs));
}

Array take_in_pieces(const Array& x, const Array& indices, int axis, std::int64_t piece_length) {
  const std::int64_t length = x.shape(axis);
  const Array given = astype(indices, DType::i64);
  const Array positions = where(less(given, 0), given + length, given);
  const Array invalid = logical_or(less(positions, 0), greater_equal(positions, length));
  Shape lined_up = indices.shape();
  lined_up.resize(lined_up.size() + x.ndim() - axis - 1, 1);

  const Shape shape =
      joined(joined(shape_before(x, axis), indices.shape()), shape_from(x, axis + 1));
  std::optional<Array> result;
  for (std::int64_t first = 0; first < length; first += piece_length) {
    const Array piece = slice(x, axis, first, first + piece_length);
    // An invalid index goes through as it is, for the piece to refuse.
    const Array inside = where(invalid, given, clip(positions - first, 0, piece.shape(axis) - 1));
    const Array picked = Node::make(primitive::Take{axis}, x.dtype(), shape, {piece, inside});
    result = result ? where(reshape(greater_equal(positions, first), lined_up), picked, *result)
                    : picked;
  }
  return result.value();
}

std::int64_t padded_source(std::int64_t position, std::int64_t length, PadMode mode) {
  if (mode == PadMode::edge || length == 1)
    return std::clamp<std::int64_t>(position, 0, length - 1);
  const std::int64_t ends = mode == PadMode::symmetric ? 1 : 0;
  const std::int64_t period = mode == PadMode::wrap ? length : 2 * (length - 1 + ends);
  const std::int64_t phase = (position % period + period) % period;
  return phase < length ? phase : period - ends - phase;
}

Array pad_axis(const Array& x, int axis, std::int64_t before, std::int64_t after, PadMode mode,
               const Array& value) {
  const auto resized = [&](std::int64_t length) {
    Shape shape = x.shape();
    shape[axis] = length;
    return shape;
  };
  if (mode == PadMode::constant) {
    return concatenate(
        {full(resized(before), value, x.dtype()), x, full(resized(after), value, x.dtype())}, axis);
  }
  const std::int64_t length = x.shape(axis);
  if (length == 0) fail("pad: axis {} is empty, so only a constant can extend it", axis);
  if (mode == PadMode::reflect && std::max(before, after) < length) {
    const auto mirrored = [&](std::int64_t first, std::int64_t count) {
      return slice(slice(x, axis, first, first + count), axis, {}, {}, -1);
    };
    return concatenate({mirrored(1, before), x, mirrored(length - 1 - after, after)}, axis);
  }
  const std::int64_t count = before + length + after;
  const auto fill = [=](void* data) {
    for (std::int64_t index = 0; index < count; ++index) {
      static_cast<std::int64_t*>(data)[index] = padded_source(index - before, length, mode);
    }
  };
  return take(x, deferred_constant({count}, DType::i64, fill), axis);
}

}  // namespace

Array concatenate(const std::vector<Array>& arrays, int axis) {
  if (arrays.empty()) fail("concatenate: there are no arrays");
  const Array& first = arrays.front();
  axis = normalize_axis("concatenate", axis, first.ndim());
  Shape shape = first.shape();
  std::int64_t length = 0;
  const DType dtype = common_type(arrays);
  for (const Array& array : arrays) {
    if (array.ndim() == first.ndim()) shape[axis] = array.shape(axis);
    if (array.shape() != shape) {
      fail("concatenate: shapes differ off axis {}: {} and {}", axis, to_string(first.shape()),
           to_string(array.shape()));
    }
    length += shape[axis];
  }
  shape[axis] = length;

  std::vector<Array> parts;
  for (const Array& array : arrays) {
    if (array.size() == 0) continue;
    parts.push_back(is_complex(dtype) ? as_pairs(promoted(array, dtype)) : promoted(array, dtype));
  }
  if (parts.empty()) return zeros(shape, dtype);
  return is_complex(dtype) ? from_pairs(join(parts, axis)) : join(parts, axis);
}

Array stack(const std::vector<Array>& arrays, int axis) {
  if (arrays.empty()) fail("stack: there are no arrays");
  axis = normalize_axis("stack", axis, arrays.front().ndim() + 1);
  std::vector<Array> parts;
  for (const Array& array : arrays) {
    if (array.shape() != arrays.front().shape()) {
      fail("stack: shapes differ: {} and {}", to_string(arrays.front().shape()),
           to_string(array.shape()));
    }
    parts.push_back(expand_dims(array, {axis}));
  }
  return concatenate(parts, axis);
}

Array tile(const Array& x, const Shape& repeats) {
  element_count(repeats);
  const auto rank = std::max<std::size_t>(x.ndim(), repeats.size());
  Array result = reshape(x, joined(Shape(rank - x.ndim(), 1), x.shape()));
  // One axis at a time, since all at once could need twice the axes that an array may have.
  auto axis = static_cast<int>(rank - repeats.size());
  for (const std::int64_t count : repeats) {
    Shape shape = result.shape();
    const std::int64_t rows = span_size(result, 0, axis);
    const std::int64_t width = span_size(result, axis, result.ndim());
    shape[axis] = element_count({shape[axis], count});
    ++axis;
    if (count == 1) continue;
    result = reshape(broadcast_to(reshape(result, {rows, 1, width}), {rows, count, width}), shape);
  }
  return result;
}

Array repeat(const Array& x, const Array& counts, int axis) {
  axis = normalize_axis("repeat", axis, x.ndim());
  const std::int64_t length = x.shape(axis);
  if (!is_integer(counts.dtype()) || counts.ndim() > 1 ||
      (counts.size() != 1 && counts.size() != length)) {
    fail("repeat: an axis of {} needs one integer or as many, not {} {}", length,
         name_of(counts.dtype()), to_string(counts.shape()));
  }
  const Shape times = counts.to_vector<std::int64_t>();
  std::int64_t total = 0;
  for (const std::int64_t count : times) {
    if (count < 0 || count > max_elements - total) fail("repeat: a count cannot be {}", count);
    total += count;
  }
  if (times.size() == 1) {
    Shape shape = x.shape();
    shape[axis] = element_count({length, total});
    const std::int64_t rows = span_size(x, 0, axis + 1);
    const std::int64_t width = span_size(x, axis + 1, x.ndim());
    return reshape(broadcast_to(reshape(x, {rows, 1, width}), {rows, total, width}), shape);
  }
  const auto fill = [times](void* data) {
    auto* next = static_cast<std::int64_t*>(data);
    for (std::int64_t place = 0; const std::int64_t count : times)
      next = std::fill_n(next, count, place++);
  };
  return take(x, deferred_constant({total}, DType::i64, fill), axis);
}

Array roll(const Array& x, const Shape& shifts, const std::optional<Axes>& axes) {
  if (!axes) return reshape(roll(reshape(x, {x.size()}), shifts, Axes{0}), x.shape());
  if (shifts.size() != axes->size() && shifts.size() != 1 && axes->size() != 1) {
    fail("roll: {} shifts do not fit {} axes", shifts.size(), axes->size());
  }
  Array result = x;
  for (std::size_t at = 0; at < (axes->size() == 1 ? shifts.size() : axes->size()); ++at) {
    const int axis = normalize_axis("roll", (*axes)[at % axes->size()], x.ndim());
    if (x.size() == 0) continue;
    const std::int64_t cut = -(shifts[at % shifts.size()] % x.shape(axis));
    result = concatenate({slice(result, axis, cut, {}), slice(result, axis, 0, cut)}, axis);
  }
  return result;
}

Array take(const Array& x, const Array& indices, int axis) {
  axis = normalize_axis("take", axis, x.ndim());
  if (is_complex(x.dtype())) return from_pairs(take(as_pairs(x), indices, axis));
  require_integers("take", indices);
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());
  if (x.shape(axis) == 0 && indices.size() > 0) fail("take: axis {} is empty", axis);

  // One known index, as in picking a length out of a shape, is only a view.
  if (is_constant(indices) && indices.size() == 1) {
    const auto index = indices.item<std::int64_t>();
    check_index(index, x.shape(axis));
    return reshape(slice(slice(x, axis, index, {}), axis, 0, 1), std::move(shape));
  }
  // A table of short rows is more likely one of positions or codes than an embedding.
  constexpr std::int64_t least_embedding = 32;
  if (x.dtype() == DType::f32 && x.ndim() == 2 && axis == 0 && x.shape(1) >= least_embedding) {
    if (const auto half = half_weight(x, indices))
      return astype(take(*half, indices, 0), x.dtype());
  }
  Array taken = Node::make(primitive::Take{axis}, x.dtype(), std::move(shape),
                           {x, astype(indices, index_type(indices.dtype()))});
  const auto pieces = pieces_of(x, portable_capabilities);
  if (!pieces || pieces->axis != axis) return taken;
  return with_composition(taken, in_pieces(x, [axis](const std::vector<Array>& inputs, Pieces own) {
                            return take_in_pieces(inputs[0], inputs[1], axis, own.length);
                          }));
}

Array pad(const Array& x, const Shape& before, const Shape& after, PadMode mode,
          const Array& value) {
  const auto valid = [&](const Shape& lengths) {
    return std::ssize(lengths) == x.ndim() && std::ranges::all_of(lengths, [](std::int64_t length) {
             return length >= 0 && length <= max_elements;
           });
  };
  if (!valid(before) || !valid(after)) {
    fail("pad: {} and {} must each have a length of 0 or more for every axis of {}",
         to_string(before), to_string(after), to_string(x.shape()));
  }
  Array result = x;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (before[axis] + after[axis] > 0) {
      result = pad_axis(result, axis, before[axis], after[axis], mode, value);
    }
  }
  return result;
}

}  // namespace shoal
