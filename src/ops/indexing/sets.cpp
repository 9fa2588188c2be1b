// Membership, and the functions whose results' sizes depend on the values.

#include <shoal/indexing.h>

#include "ops/common.h"

namespace shoal {
namespace {

/// Sorting is stable, so the key that matters most comes last.
Array lexical_order(const Array& vector) {
  if (!is_complex(vector.dtype())) return argsort(vector);
  const Array by_imag = argsort(imag(vector));
  return take(by_imag, argsort(take(real(vector), by_imag, 0)), 0);
}

}  // namespace

Array isin(const Array& x, const Array& values) {
  if (values.size() == 0) return zeros(x.shape(), DType::boolean);
  if (values.ndim() == 0) return equal(x, values);
  const Array listed = reshape(values, {-1});
  if (is_complex(x.dtype()) || is_complex(values.dtype()) || x.ndim() == 0) {
    return any(equal(expand_dims(x, {-1}), listed), Axes{-1});
  }
  const Array sorted = sort(listed);
  return equal(take(sorted, minimum(searchsorted(sorted, x), sorted.size() - 1), 0), x);
}

std::vector<Array> nonzero(const Array& x) {
  if (x.ndim() == 0) fail("nonzero: needs an array with an axis");
  const Array mask = astype(x, DType::boolean);
  Shape found;
  for (std::int64_t place = 0; const bool is_set : mask.values<bool>()) {
    if (is_set) found.push_back(place);
    ++place;
  }
  const Array places(found, {std::ssize(found)});
  std::vector<Array> indices;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const Array lines =
        axis + 1 == x.ndim() ? places : floor_divide(places, span_size(x, axis + 1, x.ndim()));
    indices.push_back(axis == 0 ? lines : remainder(lines, x.shape(axis)));
  }
  return indices;
}

Unique unique(const Array& x) {
  const Array flat = reshape(x, {x.size()});
  const Array order = lexical_order(flat);
  if (x.size() == 0) return {flat, order, reshape(order, x.shape()), order};
  const Array sorted = take(flat, order, 0);
  const Array differs = not_equal(slice(sorted, 0, 1, {}), slice(sorted, 0, 0, -1));
  const Array is_first = pad_along(differs, 0, 1, 0, PadMode::constant, true);
  const Array firsts = nonzero(is_first)[0];
  const Array ends = pad_along(slice(firsts, 0, 1, {}), 0, 0, 1, PadMode::constant, x.size());
  return {take(sorted, firsts, 0), take(order, firsts, 0),
          reshape(take(cumsum(is_first, 0) - 1, argsort(order), 0), x.shape()), ends - firsts};
}

}  // namespace shoal
