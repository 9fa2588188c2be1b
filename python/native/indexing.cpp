// The functions of <shoal/indexing.h>.

#include <nanobind/stl/pair.h>
#include <shoal/indexing.h>

#include "arguments.h"
#include "casters.h"
#include "working.h"

SHOAL_CHOICES(shoal::Combine, "'replace', 'add', 'multiply', 'maximum', 'minimum'");
SHOAL_CHOICES(shoal::Side, "'left', 'right'");

namespace shoal::python {
namespace {

/// The values or their positions. Every sort is stable.
template <int part>
Array ordered(const Array& given, OptionalAxis along, bool descending, bool /*stable*/) {
  const Array x = flat_unless(along, given);
  const int axis = along.value_or(0);
  if (descending) return std::get<part>(top_k(x, x.shape(axis), axis));
  return part == 0 ? sort(x, axis) : argsort(x, axis);
}

Array searched(const Array& x, const Array& values, Side side, const std::optional<Array>& sorter) {
  return searchsorted(sorter ? take_along_axis(x, *sorter, -1) : x, values, side);
}

Array counted(const Array& x, const std::optional<Array>& weights, std::int64_t minlength,
              std::optional<std::int64_t> length) {
  return bincount(x, weights, length, minlength);
}

Array is_among(const Array& x, const Array& values, bool invert) {
  return invert ? logical_not(isin(x, values)) : isin(x, values);
}

nb::tuple positions_set(const Array& x) {
  return of_each(nb::make_tuple(Array(x)), [](const Arrays& only) { return nonzero(only[0]); });
}

}  // namespace

void bind_unique(nb::module_& module) {
  const auto parts = [](const Array& x) {
    const auto [values, indices, inverse, counts] = unique(x);
    return Arrays{values, indices, inverse, counts};
  };
  module.def("unique", parts, working);
}

void bind_indexing(nb::module_& module) {
  using namespace nb::literals;
  const auto combine = "combine"_a = Combine::replace;
  module.def("take_along_axis", take_along_axis, "x"_a, "indices"_a, "axis"_a = -1, working);
  module.def("gather_nd", gather_nd, "x"_a, "indices"_a, "batch_axes"_a = 0, working,
             "The last axis of indices holds positions along the first axes of x.");
  module.def("scatter", scatter, "x"_a, "indices"_a, "updates"_a, "axis"_a = 0, combine, working,
             "x with updates where take would pick them.");
  module.def("put_along_axis", put_along_axis, "x"_a, "indices"_a, "updates"_a, "axis"_a, combine,
             working, "x with updates where take_along_axis would pick them.");
  module.def("scatter_nd", scatter_nd, "x"_a, "indices"_a, "updates"_a, combine, working,
             "x with updates where gather_nd would pick them.");
  module.def("sparse_to_dense", sparse_to_dense, "indices"_a, "values"_a, "shape"_a,
             "fill"_a = nb::int_(0), working);
  module.def("one_hot", one_hot, "indices"_a, "classes"_a, "dtype"_a = "float32", working);

  for (const auto& [name, function] : {std::pair("sort", &ordered<0>), {"argsort", &ordered<1>}}) {
    module.def(name, function, "x"_a, "axis"_a.none() = -1, nb::kw_only(), "descending"_a = false,
               "stable"_a = true, working);
  }
  module.def("top_k", top_k, "x"_a, "count"_a, "axis"_a = -1, "largest"_a = true, working,
             "The values in order, and their positions.");
  module.def("searchsorted", searched, "sorted"_a, "values"_a, "side"_a = Side::left,
             "sorter"_a = nb::none(), working);
  module.def("bincount", counted, "x"_a, "weights"_a = nb::none(), "minlength"_a = 0, nb::kw_only(),
             "length"_a = nb::none(), working, "With a length, larger integers are left out.");
  module.def("isin", is_among, "x"_a, "values"_a, nb::kw_only(), "invert"_a = false, working);
  module.def("nonzero", positions_set, "x"_a,
             nb::sig("def nonzero(x: numpy.typing.ArrayLike) -> tuple[shoal._core.Array, ...]"));

  module.def("segment_sum", segment_sum, "x"_a, "ids"_a, "count"_a, working);
  module.def("segment_mean", segment_mean, "x"_a, "ids"_a, "count"_a, working);
  module.def("sparse_segment_sum", sparse_segment_sum, "x"_a, "rows"_a, "ids"_a, "count"_a,
             working);
  module.def("sparse_segment_mean", sparse_segment_mean, "x"_a, "rows"_a, "ids"_a, "count"_a,
             working);
}

}  // namespace shoal::python
