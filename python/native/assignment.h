#pragma once

// Assignment. The engine's arrays never change: a Python object is given another one.

#include <functional>

#include "casters.h"

namespace shoal::python {

/// Gives the array `self` the value `change(self)`. If another thread assigned to it meanwhile,
/// that is computed again, so that neither assignment is lost.
void assign(nb::handle self, const std::function<Array(const Array&)>& change);

/// Returns `view`. If a library is taking it, the function `link` of _views.py first ties it to
/// `whole`.
nb::object as_view(nb::object view, nb::handle whole, const char* link, nb::handle argument);

/// The `result` of an in-place operator in the type of `x`. Throws where NumPy does.
Array fitted_in_place(const Array& x, const Array& result);

/// For `self[key] = value` and `self += value`. They tell the user if nothing could read the
/// result, as when the code expects a view to change the array that it came from.
void check_item_is_kept(nb::handle self);
void check_operand_is_kept(nb::handle self);

}  // namespace shoal::python
