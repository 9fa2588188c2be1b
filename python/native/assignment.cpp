#include "assignment.h"

#include <utility>

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "ops/bindings.h"
#include "platform/os.h"

namespace shoal::python {
namespace {

/// A value may be converted to any type whose kind is not lower.
int kind_of(DType dtype) {
  if (is_inexact(dtype)) return is_complex(dtype) ? 4 : 3;
  return is_signed_integer(dtype) ? 2 : is_integer(dtype) ? 1 : 0;
}

nb::object views() { return nb::module_::import_("shoal._views"); }

bool is_linked(nb::handle self) {
  // Filled under the GIL, which a static's own lock must not be held across.
  static PyObject* links = nullptr;
  if (links == nullptr) links = nb::object(views().attr("links")).release().ptr();
  return PyDict_Size(links) > 0 &&
         nb::borrow<nb::dict>(links).contains(nb::steal(PyLong_FromVoidPtr(self.ptr())));
}

bool is_called_by_library() {
  // A loop asks about the same module again and again. Its name is kept alive, to be recognised.
  static PyObject* last_name = nullptr;
  static bool is_library = false;
  PyObject* const scope = PyEval_GetGlobals();
  PyObject* const name = scope != nullptr ? PyDict_GetItemString(scope, "__name__") : nullptr;
  if (name == nullptr) return false;
  if (name != last_name) {
    nb::object kept = nb::borrow(name);
    const nb::object test = nb::module_::import_("shoal._captures").attr("is_foreign_package");
    is_library = nb::cast<bool>(test(nb::handle(scope)));
    nb::handle(std::exchange(last_name, kept.release().ptr())).dec_ref();
  }
  return is_library;
}

/// From 3.14 on, an expression borrows its variable's reference. One module serves every version.
bool borrows_references() { return Py_Version >= 0x030e0000; }

bool is_temporary(nb::handle object) {
  if (!borrows_references()) return Py_REFCNT(object.ptr()) == 1;
  // This function is outside the stable ABI.
  static const auto is_unique = reinterpret_cast<int (*)(PyObject*)>(symbol_beside(
      reinterpret_cast<void*>(&PyErr_SetString), "PyUnstable_Object_IsUniqueReferencedTemporary"));
  return is_unique != nullptr && is_unique(object.ptr()) != 0;
}

}  // namespace

nb::object as_view(nb::object view, nb::handle whole, const char* link, nb::handle argument) {
  if (is_called_by_library()) views().attr(link)(view, whole, argument);
  return view;
}

void assign(nb::handle self, const std::function<Array(const Array&)>& change) {
  if (!is_array(self)) throw nb::type_error("only a Shoal array can be assigned to");
  Array& value = *nb::inst_ptr<Array>(self);
  for (;;) {
    const Array before = value;
    Array after = change(before);
    if (!bindings::is_same(value, before)) continue;
    value = std::move(after);
    break;
  }
  if (is_linked(self)) views().attr("share_assignment")(self);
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
  if (is_temporary(self) && !is_linked(self)) {
    nb::module_::import_("shoal._lost_writes").attr("refuse_chain")();
  }
}

void check_operand_is_kept(nb::handle self) {
  const int of_one_variable = borrows_references() ? 1 : 2;
  if (Py_REFCNT(self.ptr()) == of_one_variable && bindings::is_view(to_array(self)) &&
      !is_linked(self)) {
    nb::module_::import_("shoal._lost_writes").attr("warn_if_never_read")();
  }
}

}  // namespace shoal::python
