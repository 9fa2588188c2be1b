// Python's buffer protocol, which is NumPy's quickest way to an array's values.

#include <array>

#include "casters.h"
#include "ops/bindings.h"
#include "working.h"

namespace shoal::python {
namespace {

/// After a refusal NumPy calls `__array__`, which raises the proper error.
int refuse(const char* cause) {
  PyErr_SetString(PyExc_BufferError, cause);
  return -1;
}

/// What a buffer keeps alive: the array may be given another value while it is lent.
struct Loan {
  Array values;
  std::vector<Py_ssize_t> lengths;
};

int lend(PyObject* self, Py_buffer* view, int flags) try {
  // In the order of `DType`.
  static constexpr std::array formats{"?",
                                      "b",
                                      "B",
                                      "h",
                                      "H",
                                      "i",
                                      "I",
                                      sizeof(long) == 8 ? "L" : "Q",
                                      sizeof(long) == 8 ? "l" : "q",
                                      "e",
                                      "",
                                      "f",
                                      "d",
                                      "Zf",
                                      "Zd"};
  auto loan = std::make_unique<Loan>(Loan{*nb::inst_ptr<Array>(self), {}});
  const Array& x = loan->values;
  if (bindings::is_differentiated(x)) return refuse("the array is being differentiated");
  if (x.dtype() == DType::bf16) return refuse("a buffer has no format for bfloat16");
  if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS && x.ndim() > 1)
    return refuse("the array is row-major");
  const std::span<const std::byte> bytes = [&] {
    const Working work;
    return x.bytes();
  }();
  std::vector<Py_ssize_t>& lengths = loan->lengths;
  lengths.resize(std::size_t{2} * x.ndim());
  if (PyBuffer_FillInfo(view, self, const_cast<std::byte*>(bytes.data()), std::ssize(bytes), 1,
                        flags) != 0) {
    return -1;
  }
  view->internal = loan.release();
  if ((flags & PyBUF_ND) == 0) return 0;

  view->ndim = x.ndim();
  view->itemsize = static_cast<Py_ssize_t>(size_of(x.dtype()));
  if (view->format != nullptr)
    view->format = const_cast<char*>(formats.at(static_cast<std::size_t>(x.dtype())));
  std::ranges::copy(x.shape(), lengths.begin());
  view->shape = lengths.data();
  view->strides = view->shape + view->ndim;
  PyBuffer_FillContiguousStrides(view->ndim, view->shape, view->strides,
                                 static_cast<int>(view->itemsize), 'C');
  return 0;
} catch (const std::exception& error) {
  return refuse(error.what());
}

void take_back(PyObject* /*self*/, Py_buffer* view) { delete static_cast<Loan*>(view->internal); }

}  // namespace

const PyType_Slot* buffer_slots() {
  static const std::array<PyType_Slot, 3> slots{
      {{Py_bf_getbuffer, reinterpret_cast<void*>(lend)},
       {Py_bf_releasebuffer, reinterpret_cast<void*>(take_back)},
       {0, nullptr}}};
  return slots.data();
}

}  // namespace shoal::python
