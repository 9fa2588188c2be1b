#include <shoal/indexing.h>
#include <shoal/statistics.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "ops/autodiff/custom.h"
#include "ops/common.h"
#include "ops/complex.h"

namespace shoal {
namespace {

Axes sample_axes(std::string_view function, const Array& x, const std::optional<Axes>& axes) {
  return axes ? normalize_axes(function, *axes, x.ndim()) : Axes(row_major_order(x.ndim()));
}

std::int64_t sample_count(const Array& x, const Axes& axes) {
  std::int64_t count = 1;
  for (const int axis : axes) count *= x.shape(axis);
  return count;
}

/// The type of a statistic that is real even for complex samples.
DType spread_type(const Array& x) {
  return is_complex(x.dtype()) ? real_type(x.dtype()) : common_float_type({x});
}

/// In f32 or f64, since the squares would overflow f16 long before their root does.
Array wide_variance(const Array& x, const Axes& axes, bool keepdims, double correction) {
  if (is_complex(x.dtype())) {
    return wide_variance(real(x), axes, keepdims, correction) +
           wide_variance(imag(x), axes, keepdims, correction);
  }
  const Array samples = promoted(x, wide_type(spread_type(x)));
  const double freedom = static_cast<double>(sample_count(x, axes)) - correction;
  return sum(square(samples - mean(samples, axes, true)), axes, keepdims) /
         (freedom > 0 ? freedom : std::numeric_limits<double>::quiet_NaN());
}

}  // namespace

Array var(const Array& x, const std::optional<Axes>& axes, bool keepdims, double correction) {
  return promoted(wide_variance(x, sample_axes("var", x, axes), keepdims, correction),
                  spread_type(x));
}

Array stddev(const Array& x, const std::optional<Axes>& axes, bool keepdims, double correction) {
  return promoted(norm_root(wide_variance(x, sample_axes("std", x, axes), keepdims, correction)),
                  spread_type(x));
}

Array median(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  if (is_complex(x.dtype())) refuse_complex("median");
  const Axes reduced = sample_axes("median", x, axes);
  const std::int64_t count = sample_count(x, reduced);
  if (count <= 1) return mean(x, reduced, keepdims);

  Axes last(reduced.size());
  std::iota(last.begin(), last.end(), x.ndim() - static_cast<int>(last.size()));
  const Array moved = moveaxis(x, reduced, last);
  const Array sorted = sort(reshape(moved, joined(shape_before(moved, last.front()), {count})));
  const Array middle = mean(slice(sorted, -1, (count - 1) / 2, count / 2 + 1), Axes{-1});
  // NaN is sorted last.
  const Array result =
      where(isnan(nth(sorted, -1, count - 1)), std::numeric_limits<double>::quiet_NaN(), middle);
  return keepdims ? expand_dims(result, reduced) : result;
}

Array count_nonzero(const Array& x, const std::optional<Axes>& axes, bool keepdims) {
  return sum(astype(x, DType::boolean), sample_axes("count_nonzero", x, axes), keepdims);
}

Array diff(const Array& x, std::int64_t n, int axis) {
  axis = normalize_axis("diff", axis, x.ndim());
  if (n < 0) fail("diff: the order cannot be {}", n);
  Array result = x;
  for (std::int64_t order = 0; order < std::min(n, x.shape(axis)); ++order) {
    const Array later = slice(result, axis, 1, {});
    const Array earlier = slice(result, axis, 0, -1);
    result = x.dtype() == DType::boolean ? not_equal(later, earlier) : later - earlier;
  }
  return result;
}

Array interp(const Array& x, const Array& points, const Array& values,
             const std::optional<Array>& left, const std::optional<Array>& right) {
  if (points.ndim() != 1 || points.size() == 0 || values.shape() != points.shape()) {
    fail("interp: the points {} and their values {} must be vectors of one length, and not empty",
         to_string(points.shape()), to_string(values.shape()));
  }
  if (is_complex(x.dtype()) || is_complex(points.dtype())) refuse_complex("interp");
  const DType dtype = common_float_type({x, points, values});
  const Array at = promoted(x, real_type(dtype));
  const Array xs = promoted(points, real_type(dtype));
  const Array ys = promoted(values, wide_type(dtype));
  const std::int64_t last = points.size() - 1;

  const Array below = clip(searchsorted(xs, at, Side::right) - 1, 0, last);
  const Array above = minimum(below + 1, last);
  const Array width = take(xs, above, 0) - take(xs, below, 0);
  const Array along = at - take(xs, below, 0);
  const Array start = take(ys, below, 0);
  const Array end = take(ys, above, 0);
  const Array share = where(isinf(along), 0, along) / where(equal(width, 0), 1, width);
  const Array forwards = start + share * (end - start);
  // Beside a value that is not finite, the line may be defined from only one of its ends.
  const Array stays = logical_or(equal(along, 0), equal(start, end));
  const Array line =
      where(isnan(forwards), where(stays, start, end + (share - 1) * (end - start)), forwards);

  const auto outside = [&](const std::optional<Array>& given, std::int64_t place) {
    return given ? promoted(*given, ys.dtype()) : nth(ys, 0, place);
  };
  const Array result = where(less(at, nth(xs, 0, 0)), outside(left, 0),
                             where(greater(at, nth(xs, 0, last)), outside(right, last), line));
  return promoted(where(isnan(at), at, result), dtype);
}

}  // namespace shoal
