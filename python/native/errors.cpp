// The Python exception for each kind of error.

#include <cstring>
#include <filesystem>

#include <shoal/hub.h>
#include <shoal/linalg.h>
#include "base/error_kinds.h"
#include "base/fork.h"
#include "module.h"

namespace shoal::python {
namespace {

/// A message may quote a damaged file, or a name that is not UTF-8.
nb::object message_of(const std::exception& error) {
  const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
  return nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "backslashreplace"));
}

void raise(nb::handle type, const std::exception& error) {
  PyErr_SetObject(type.ptr(), message_of(error).ptr());
}

/// Python picks the subclass, such as FileNotFoundError, by the number.
void raise_os_error(int number, const std::exception& error) {
  PyErr_SetObject(PyExc_OSError, nb::make_tuple(number, message_of(error)).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Unsupported& error) {
    raise(PyExc_NotImplementedError, error);
  } catch (const BadIndex& error) {
    raise(PyExc_IndexError, error);
  } catch (const BadAxis& error) {
    raise(nb::module_::import_("numpy.exceptions").attr("AxisError"), error);
  } catch (const linalg::LinAlgError& error) {
    raise(nb::module_::import_("numpy.linalg").attr("LinAlgError"), error);
  } catch (const OutOfMemory& error) {
    raise(PyExc_MemoryError, error);
  } catch (const Forked& error) {
    raise(PyExc_RuntimeError, error);
  } catch (const hub::Unavailable& error) {
    raise(PyExc_OSError, error);
  } catch (const SystemError& error) {
    raise_os_error(error.number(), error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise_os_error(error.code().value(), error);
  } catch (const MachineError& error) {
    raise(PyExc_RuntimeError, error);
  } catch (const Error& error) {
    raise(PyExc_ValueError, error);
  }
}

}  // namespace

void bind_errors() { nb::register_exception_translator(translate); }

}  // namespace shoal::python
