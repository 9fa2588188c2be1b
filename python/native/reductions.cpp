// Reductions, running totals and <shoal/statistics.h>, with the arguments of NumPy and the array
// API standard.

#include <shoal/statistics.h>

#include "arguments.h"
#include "base/error.h"
#include "table.h"

namespace shoal::python {
namespace {

using namespace nb::literals;
using OptionalType = std::optional<DType>;
using OptionalAxes = std::optional<Axes>;

Array in_type(const Array& x, OptionalType dtype) { return dtype ? astype(x, *dtype) : x; }

/// One number stands for a whole slice.
Array differences(const Array& x, std::int64_t n, int axis, const std::optional<Array>& before,
                  const std::optional<Array>& after) {
  if (n == 0 || !(before || after)) return diff(x, n, axis);
  const auto as_slice = [&](const Array& end) {
    return end.ndim() > 0 ? end
                          : where(true, end, zeros(sum(x, Axes{axis}, true).shape(), x.dtype()));
  };
  Arrays parts{x};
  if (before) parts.insert(parts.begin(), as_slice(*before));
  if (after) parts.push_back(as_slice(*after));
  return diff(concatenate(parts, axis), n, axis);
}

void define_reductions(nb::module_& module) {
  const auto axis = "axis"_a = nb::none();
  const auto dtype = "dtype"_a = nb::none();
  const auto keepdims = "keepdims"_a = false;
  for (const auto& [name, function] : Table<decltype(&sum)>{ROW(sum), ROW(prod), ROW(mean)}) {
    const auto apply = [function = function](const Array& x, const OptionalAxes& axes,
                                             OptionalType type, bool keep) {
      return in_type(function(in_type(x, type), axes, keep), type);
    };
    module.def(name, apply, "x"_a, axis, dtype, nb::kw_only(), keepdims, working);
  }
  for (const auto& [name, function] : Table<decltype(&sum)>{ROW(max), ROW(min), ROW(all), ROW(any),
                                                            ROW(median), ROW(count_nonzero)}) {
    module.def(name, function, "x"_a, axis, nb::kw_only(), keepdims, working);
  }
  for (const auto& [name, function] : Table<decltype(&var)>{ROW(var), {"std", stddev}}) {
    const auto apply = [name = name, function = function](const Array& x, const OptionalAxes& axes,
                                                          double ddof, double correction,
                                                          bool keep) {
      if (ddof != 0 && correction != 0) fail("{}: give ddof or correction, not both", name);
      return function(x, axes, keep, ddof + correction);
    };
    module.def(name, apply, "x"_a, axis, nb::kw_only(), "ddof"_a = 0, "correction"_a = 0, keepdims,
               working, "ddof is NumPy's name for correction.");
  }
  for (const auto& [name, function] : Table<decltype(&argmax)>{ROW(argmax), ROW(argmin)}) {
    const auto apply = [function = function](const Array& x, OptionalAxis along, bool keep) {
      if (along) return function(x, *along, keep);
      return reshape(function(flat_unless(along, x), 0, false), Shape(keep ? x.ndim() : 0, 1));
    };
    module.def(name, apply, "x"_a, axis, nb::kw_only(), keepdims, working);
  }
  for (const auto& [name, function] : Table<decltype(&cumsum)>{ROW(cumsum), ROW(cumprod)}) {
    const auto apply = [function = function](const Array& x, OptionalAxis along,
                                             OptionalType type) {
      return in_type(function(flat_unless(along, in_type(x, type)), along.value_or(0)), type);
    };
    module.def(name, apply, "x"_a, axis, dtype, working);
  }
}

}  // namespace

void bind_reductions(nb::module_& module) {
  define_reductions(module);
  module.def("diff", differences, "x"_a, "n"_a = 1, "axis"_a = -1, "prepend"_a = nb::none(),
             "append"_a = nb::none(), working);
  module.def("interp", interp, "x"_a, "xp"_a, "fp"_a, "left"_a = nb::none(), "right"_a = nb::none(),
             working);
}

}  // namespace shoal::python
