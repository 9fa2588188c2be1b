#pragma once

// Statistics of samples, with NumPy's rules. `axes` and `keepdims` are as for `sum`.

#include <shoal/ops.h>

#pragma GCC visibility push(default)
namespace shoal {

/// The squared distances from the mean, summed and divided by their number less `correction`.
Array var(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false,
          double correction = 0);
/// The root of `var`: NumPy's `std`.
Array stddev(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false,
             double correction = 0);

/// NaN, if any sample is.
Array median(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);

Array count_nonzero(const Array& x, const std::optional<Axes>& axes = {}, bool keepdims = false);

/// The differences between neighbours along an axis, taken `n` times over.
Array diff(const Array& x, std::int64_t n = 1, int axis = -1);

/// At each of `x`, the straight line between its neighbours among the rising `points`, which have
/// `values`. Outside them it gives `left` and `right`, or else the first and the last value.
Array interp(const Array& x, const Array& points, const Array& values,
             const std::optional<Array>& left = {}, const std::optional<Array>& right = {});

}  // namespace shoal
#pragma GCC visibility pop
