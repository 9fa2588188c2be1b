// nanobind answers arguments that fit no signature with a list of signatures, and has no hook for
// that. So each function's entry in Python's vectorcall protocol is wrapped, which costs a call
// that succeeds only a look-up.

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "module.h"

namespace shoal::python {
namespace {

std::unordered_map<PyObject*, vectorcallfunc>& own_entries() {
  static auto* const entries = new std::unordered_map<PyObject*, vectorcallfunc>;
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
    const PyTypeObject* const type = Py_TYPE(member.ptr());
    const std::string_view kind = type->tp_name;
    if (kind == "nanobind.nb_func" || kind == "nanobind.nb_method") {
      auto* const entry = reinterpret_cast<vectorcallfunc*>(reinterpret_cast<char*>(member.ptr()) +
                                                            type->tp_vectorcall_offset);
      if (own_entries().emplace(member.ptr(), *entry).second) *entry = call;
    } else if (PyModule_Check(member.ptr()) || (member.is_type() && nb::type_check(member))) {
      explain_mismatches(member);
    }
  }
}

}  // namespace shoal::python
