#include "ops/common.h"
#include "ops/complex.h"
#include "ops/gradient_rules.h"

namespace shoal {
namespace {

/// Many updates to a few rows, as for the embedding of an alphabet, would queue at a GPU's atomics.
Array by_one_hot(const Array& updates, const Array& indices, std::int64_t length) {
  const Array rows = arange(0, length, 1, updates.dtype());
  const Array chosen = take(rows, reshape(indices, {-1}), 0);
  const Array hot = one_where_equal(expand_dims(rows, {1}), chosen);
  return matmul(hot, reshape(updates, {indices.size(), -1}));
}

}  // namespace

Array scatter_sum(const Array& updates, const Array& indices, int axis, std::int64_t length) {
  if (is_complex(updates.dtype())) {
    return from_pairs(scatter_sum(as_pairs(updates), indices, axis, length));
  }
  Shape shape = updates.shape();
  const auto first = shape.begin() + axis;
  shape.insert(shape.erase(first, first + indices.ndim()), length);
  if (updates.size() == 0) return zeros(shape, updates.dtype());

  constexpr std::int64_t few_rows = 256;
  constexpr std::int64_t crowd = 32;
  const Array wide = astype(updates, real_type(updates.dtype()));
  const bool crowded = axis == 0 && length <= few_rows && indices.size() >= crowd * length &&
                       updates.size() >= length * indices.size();
  const Array sums =
      crowded ? reshape(by_one_hot(wide, indices, length), shape)
              : Node::make(primitive::Scatter{axis}, wide.dtype(), shape,
                           {wide, astype(indices, promote(indices.dtype(), DType::i32))});
  return astype(sums, updates.dtype());
}

Array add_at(const Array& x, const Array& indices, const Array& updates, int axis) {
  axis = normalize_axis("add_at", axis, x.ndim());
  const DType dtype = common_type({x, updates});
  if (!is_float(dtype) && !is_complex(dtype))
    unsupported("add_at: {} is not supported", name_of(dtype));
  const Shape picked = take(x, indices, axis).shape();
  return x + scatter_sum(full(picked, updates, dtype), indices, axis, x.shape(axis));
}

}  // namespace shoal
