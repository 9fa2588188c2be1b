// nanobind answers arguments that fit no signature with a list of signatures, and has no hook for
// that. So each function's entry in Python's vectorcall protocol is wrapped, which costs a call
// that succeeds only a look-up.

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "module.h"
#include "structmember.h"

namespace shoal::python {
namespace {

// The stable ABI of Python 3.11 has no names for this protocol.
using Entry = PyObject* (*)(PyObject*, PyObject* const*, std::size_t, PyObject*);

/// Null for anything but one of nanobind's functions.
Entry* entry_of(nb::handle object) {
  PyTypeObject* const type = Py_TYPE(object.ptr());
  const auto name = nb::steal<nb::str>(PyType_GetName(type));
  if (const std::string_view kind = name.c_str(); kind != "nb_func" && kind != "nb_method") {
    return nullptr;
  }
  for (const auto* member = static_cast<PyMemberDef*>(PyType_GetSlot(type, Py_tp_members));
       member != nullptr && member->name != nullptr; ++member) {
    if (std::string_view(member->name) != "__vectorcalloffset__") continue;
    return reinterpret_cast<Entry*>(reinterpret_cast<char*>(object.ptr()) + member->offset);
  }
  return nullptr;
}

std::unordered_map<PyObject*, Entry>& own_entries() {
  static auto* const entries = new std::unordered_map<PyObject*, Entry>;
  return *entries;
}

PyObject* call(PyObject* function, PyObject* const* arguments, std::size_t flagged_count,
               PyObject* keywords) noexcept {
  PyObject* const result = own_entries()[function](function, arguments, flagged_count, keywords);
  if (result != nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return result;
  nb::python_error refusal;
  try {
    // nanobind keeps a flag of its own beside Python's, in the count's top bits.
    const auto positional = static_cast<Py_ssize_t>(flagged_count & (SIZE_MAX >> 4U));
    const Py_ssize_t count = positional + (keywords != nullptr ? PyTuple_Size(keywords) : 0);
    nb::list values;
    for (Py_ssize_t at = 0; at < count; ++at) values.append(nb::handle(arguments[at]));
    const nb::object sentence =
        nb::module_::import_("shoal._mismatches")
            .attr("explain")(refusal.value(), nb::handle(function), values,
                             keywords != nullptr ? nb::borrow(keywords) : nb::tuple());
    if (!sentence.is_none()) {
      PyErr_SetObject(PyExc_TypeError, sentence.ptr());
      return nullptr;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error still stands
  }
  refusal.restore();
  return nullptr;
}

}  // namespace

void explain_mismatches(nb::handle scope) {
  for (const nb::handle member : scope.attr("__dict__").attr("values")()) {
    if (Entry* const entry = entry_of(member)) {
      if (own_entries().emplace(member.ptr(), *entry).second) *entry = call;
    } else if (PyModule_Check(member.ptr()) || (member.is_type() && nb::type_check(member))) {
      explain_mismatches(member);
    }
  }
}

}  // namespace shoal::python
