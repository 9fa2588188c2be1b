#pragma once

// NumPy's conventions for arguments, which several files of functions share.

#include <shoal/transforms.h>

#include "casters.h"
#include "working.h"

namespace shoal::python {

using OptionalAxis = std::optional<int>;

/// With no axis, NumPy works along the flattened array.
inline Array flat_unless(OptionalAxis axis, const Array& x) {
  return axis ? x : reshape(x, {x.size()});
}

/// `function` of any number of arrays, with its results as a tuple.
template <class Function>
nb::tuple of_each(nb::handle given, const Function& function) {
  std::vector<Array> arrays;
  for (const nb::handle item : given) arrays.push_back(to_array(item));
  {
    const Working work;
    arrays = function(arrays);
  }
  return nb::tuple(nb::cast(std::move(arrays)));
}

}  // namespace shoal::python
