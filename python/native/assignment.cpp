#include "assignment.h"

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "ops/bindings.h"

namespace shoal::python {
namespace {

/// A value may be converted to any type whose kind is not lower.
int kind_of(DType dtype) {
  if (is_inexact(dtype)) return is_complex(dtype) ? 4 : 3;
  return is_signed_integer(dtype) ? 2 : is_integer(dtype) ? 1 : 0;
}

}  // namespace

void assign(nb::handle self, const std::function<Array(const Array&)>& change) {
  if (!is_array(self)) throw nb::type_error("only a Shoal array can be assigned to");
  Array& value = *nb::inst_ptr<Array>(self);
  for (;;) {
    const Array before = value;
    Array after = change(before);
    if (!bindings::is_same(value, before)) continue;
    value = std::move(after);
    return;
  }
}

Array fitted_in_place(const Array& x, const Array& result) {
  constexpr std::string_view advice = "for a new array, write `x = x + y` in place of `x += y`";
  if (result.shape() != x.shape()) {
    fail("an in-place operator cannot change the shape {} to {}: {}", to_string(x.shape()),
         to_string(result.shape()), advice);
  }
  if (kind_of(result.dtype()) > kind_of(x.dtype())) {
    throw nb::type_error(fmt::format("an in-place operator cannot store {} in an array of {}: {}",
                                     name_of(result.dtype()), name_of(x.dtype()), advice)
                             .c_str());
  }
  return result.dtype() == x.dtype() ? result : astype(result, x.dtype());
}

void check_item_is_kept(nb::handle self) {
#if PY_VERSION_HEX >= 0x030e0000
  const bool is_temporary = PyUnstable_Object_IsUniqueReferencedTemporary(self.ptr()) != 0;
#else
  const bool is_temporary = Py_REFCNT(self.ptr()) == 1;
#endif
  if (is_temporary) nb::module_::import_("shoal._lost_writes").attr("refuse_chain")();
}

void check_operand_is_kept(nb::handle self) {
  // From 3.14 on, an expression borrows its variable's reference.
  constexpr int of_one_variable = PY_VERSION_HEX >= 0x030e0000 ? 1 : 2;
  if (Py_REFCNT(self.ptr()) == of_one_variable && bindings::is_view(to_array(self))) {
    nb::module_::import_("shoal._lost_writes").attr("warn_if_never_read")();
  }
}

}  // namespace shoal::python
