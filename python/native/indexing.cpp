// The functions of <shoal/indexing.h>.

#include <nanobind/stl/pair.h>
#include <shoal/indexing.h>

#include "casters.h"
#include "working.h"

SHOAL_CHOICES(shoal::Combine, "'replace', 'add', 'multiply', 'maximum', 'minimum'");
SHOAL_CHOICES(shoal::Side, "'left', 'right'");

namespace shoal::python {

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

  module.def("sort", sort, "x"_a, "axis"_a = -1, working);
  module.def("argsort", argsort, "x"_a, "axis"_a = -1, working);
  module.def("top_k", top_k, "x"_a, "count"_a, "axis"_a = -1, "largest"_a = true, working,
             "The values in order, and their positions.");
  module.def("searchsorted", searchsorted, "sorted"_a, "values"_a, "side"_a = Side::left, working);
  module.def("bincount", bincount, "x"_a, "weights"_a = nb::none(), nb::kw_only(),
             "length"_a = nb::none(), working, "With a length, larger integers are left out.");

  module.def("segment_sum", segment_sum, "x"_a, "ids"_a, "count"_a, working);
  module.def("segment_mean", segment_mean, "x"_a, "ids"_a, "count"_a, working);
  module.def("sparse_segment_sum", sparse_segment_sum, "x"_a, "rows"_a, "ids"_a, "count"_a,
             working);
  module.def("sparse_segment_mean", sparse_segment_mean, "x"_a, "rows"_a, "ids"_a, "count"_a,
             working);
}

}  // namespace shoal::python
