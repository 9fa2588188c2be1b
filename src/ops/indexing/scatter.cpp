#include "ops/indexing/scatter.h"

#include "graph/compiled.h"
#include "ops/autodiff/custom.h"
#include "ops/common.h"
#include "ops/complex.h"
#include "ops/elementwise.h"
#include "runtime/indices.h"

namespace shoal {
namespace {

/// Many updates to a few rows, as for the embedding of an alphabet, would queue at a GPU's atomics.
Array by_one_hot(const Array& updates, const Array& indices, std::int64_t length) {
  const Array rows = arange(0, length, 1, updates.dtype());
  const Array chosen = take(rows, reshape(indices, {-1}), 0);
  const Array hot = one_where_equal(expand_dims(rows, {1}), chosen);
  return matmul(hot, reshape(updates, {indices.size(), -1}));
}

/// Each place takes the update with the highest position, so the result is the same on any device.
Array replaced(const Array& x, const Array& indices, const Array& updates, int axis) {
  const Array order = arange(0, indices.size(), 1, counting_type(indices.size()));
  const Array last = scatter_fold(Op::maximum, order, reshape(indices, {-1}), 0, x.shape(axis));
  Shape listed = x.shape();
  listed[axis] = indices.size();
  return where(along_axis(less(last, 0), axis, x.ndim()), x,
               take(reshape(updates, listed), maximum(last, 0), axis));
}

/// For one index. It costs only as much as the update does, where `x` can donate its memory.
Array updated(const Array& x, const Array& indices, const Array& updates, int axis,
              Combine combine) {
  const Array index = reshape(astype(indices, index_type(indices.dtype())), {1});
  if (is_constant(index)) check_index(index.item<std::int64_t>(), x.shape(axis));
  Shape shape = x.shape();
  shape[axis] = 1;
  Array values = reshape(updates, shape);
  if (combine != Combine::replace) {
    const Op op = combine == Combine::add        ? Op::add
                  : combine == Combine::multiply ? Op::multiply
                  : combine == Combine::maximum  ? Op::maximum
                                                 : Op::minimum;
    values = apply(op, {take(x, index, axis), values});
  }
  return overwrite(x, index, values, axis);
}

/// For a few indices. Updates to one place all take the values of the last, so their order is free.
Array updated_by_last(const Array& x, const Array& indices, const Array& updates, int axis) {
  const Array given = reshape(astype(indices, index_type(indices.dtype())), {-1});
  const Array places = astype(where(less(given, 0), given + x.shape(axis), given), given.dtype());
  const Array order = argsort(places);
  const Array last = take(order, searchsorted(take(places, order, 0), places, Side::right) - 1, 0);
  Shape listed = x.shape();
  listed[axis] = indices.size();
  return overwrite(x, given, take(reshape(updates, listed), last, axis), axis);
}

}  // namespace

bool can_overwrite(DType dtype) { return dtype == wide_type(dtype); }

bool is_small_part(const Array& part, const Array& whole) {
  // Below this, finding the places costs more than writing all the elements anew.
  constexpr std::int64_t least_spared = 1 << 12;
  return whole.size() - 8 * part.size() >= least_spared && !Tape::watches(part) &&
         !Tape::watches(whole);
}

Array overwrite(const Array& x, const Array& indices, const Array& values, int axis) {
  if (is_complex(x.dtype()))
    return from_pairs(overwrite(as_pairs(x), indices, as_pairs(values), axis));
  return Node::make(primitive::Update{axis}, x.dtype(), x.shape(), {x, values, indices});
}

Array scatter_fold(Op op, const Array& updates, const Array& indices, int axis,
                   std::int64_t length) {
  if (is_complex(updates.dtype())) {
    if (op != Op::add) refuse_complex("scatter");
    return from_pairs(scatter_sum(as_pairs(updates), indices, axis, length));
  }
  Shape shape = updates.shape();
  const auto first = shape.begin() + axis;
  shape.insert(shape.erase(first, first + indices.ndim()), length);
  if (updates.size() == 0) return zeros(shape, updates.dtype());

  constexpr std::int64_t few_rows = 256;
  constexpr std::int64_t crowd = 32;
  const Array wide = astype(updates, wide_type(updates.dtype()));
  const bool crowded = op == Op::add && is_float(wide.dtype()) && axis == 0 && length <= few_rows &&
                       indices.size() >= crowd * length &&
                       updates.size() >= length * indices.size();
  const auto scattered = [&](const Array& terms) {
    return Node::make(primitive::Scatter{axis, op}, wide.dtype(), shape,
                      {terms, astype(indices, index_type(indices.dtype()))});
  };
  if (!crowded) return scattered(wide);
  // A product would spread a NaN or an infinity to every row. Zeros take no turn at an atomic.
  return reshape(by_one_hot(where(isfinite(wide), wide, 0), indices, length), shape) +
         scattered(where(isfinite(wide), 0, wide));
}

Array scatter(const Array& x, const Array& indices, const Array& updates, int axis,
              Combine combine) {
  axis = normalize_axis("scatter", axis, x.ndim());
  require_integers("scatter", indices);
  if (x.shape(axis) == 0 && indices.size() > 0) fail("scatter: axis {} is empty", axis);
  const Shape picked =
      joined(joined(shape_before(x, axis), indices.shape()), shape_from(x, axis + 1));
  if (broadcast_shapes("scatter", updates.shape(), picked) != picked) {
    fail("scatter: the updates {} do not fit {}", to_string(updates.shape()), to_string(picked));
  }
  const DType dtype = common_type({x, updates});
  const Array all = full(picked, updates, dtype);
  if (all.size() == 0) return astype(x, dtype);
  if (indices.size() == 1 && can_overwrite(dtype) && !Tape::watches(x) && !Tape::watches(all)) {
    return updated(astype(x, dtype), indices, all, axis, combine);
  }
  if (combine == Combine::replace && can_overwrite(dtype) && is_small_part(all, x)) {
    return updated_by_last(astype(x, dtype), indices, all, axis);
  }
  const auto folded = [&](Op op) { return scatter_fold(op, all, indices, axis, x.shape(axis)); };
  switch (combine) {
    case Combine::add:
      return astype(x + folded(Op::add), dtype);
    case Combine::multiply:
      return astype(x * folded(Op::multiply), dtype);
    case Combine::maximum:
      return with_shared_ties(astype(maximum(x, folded(Op::maximum)), dtype), x, indices, all,
                              axis);
    case Combine::minimum:
      return with_shared_ties(astype(minimum(x, folded(Op::minimum)), dtype), x, indices, all,
                              axis);
    case Combine::replace:
      break;
  }
  return replaced(x, indices, all, axis);
}

Array add_at(const Array& x, const Array& indices, const Array& updates, int axis) {
  return scatter(x, indices, updates, axis, Combine::add);
}

}  // namespace shoal
