#include "casters.h"

#include <cmath>
#include <stdexcept>

#include "base/error.h"

namespace shoal::python {
namespace {

/// In the order of `DType`. NumPy has no bf16 of its own.
const std::vector<nb::handle>& numpy_types() {
  // Filled under the GIL, which a static's own lock must not be held across.
  static std::vector<nb::handle> types;
  if (!types.empty()) return types;
  const nb::object dtype = nb::module_::import_("numpy").attr("dtype");
  std::vector<nb::handle> found;
  for (const char* code :
       {"?", "i1", "u1", "i2", "u2", "i4", "u4", "u8", "i8", "f2", "", "f4", "f8", "c8", "c16"}) {
    found.push_back(*code == '\0' ? nb::handle() : dtype(code).release());
  }
  return types = std::move(found);
}

/// The type that JAX and ONNX use too.
nb::object bfloat16() {
  const nb::object type = nb::module_::import_("ml_dtypes").attr("bfloat16");
  return nb::module_::import_("numpy").attr("dtype")(type);
}

bool is_huge_integer(nb::handle value) {
  int overflow = 0;
  if (PyLong_CheckExact(value.ptr())) PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  return overflow != 0;
}

/// The names without their quotes.
std::vector<std::string_view> split_choices(std::string_view names) {
  std::vector<std::string_view> choices;
  for (std::size_t open = 0; (open = names.find('\'', open)) != names.npos;) {
    const std::size_t close = names.find('\'', ++open);
    choices.push_back(names.substr(open, close - open));
    open = close + 1;
  }
  return choices;
}

}  // namespace

bool is_array(nb::handle value) {
  static const nb::handle type = nb::type<Array>();
  return PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()));
}

Array to_array(nb::handle value) {
  PyObject* const object = value.ptr();
  if (is_array(value)) return *nb::inst_ptr<Array>(value);
  if (PyBool_Check(object)) return object == Py_True;
  if (PyFloat_CheckExact(object)) return PyFloat_AsDouble(object);
  if (PyLong_Check(object)) {
    if (!is_huge_integer(value)) return nb::cast<std::int64_t>(value);
    std::uint64_t large = 0;
    return nb::try_cast(value, large) ? Array(large) : to_array(nb::float_(value));
  }
  return to_array(nb::module_::import_("shoal._exchange").attr("operand")(value));
}

std::pair<Array, Array> to_operands(Binary function, nb::handle a, nb::handle b) try {
  static constexpr std::array<Binary, 6> comparisons{equal,      not_equal, less,
                                                     less_equal, greater,   greater_equal};
  const auto beside = [&](nb::handle number, const Array& other) {
    if (other.dtype() > DType::i64) return to_array(nb::float_(number));
    if (Array large = to_array(number); large.dtype() == other.dtype()) return large;
    if (function == divide) return to_array(nb::float_(number));
    if (std::ranges::count(comparisons, function) == 0) {
      throw std::overflow_error(
          fmt::format("{} does not fit in {}", nb::str(number).c_str(), name_of(other.dtype())));
    }
    return Array(nb::borrow(number) < nb::int_(0) ? -HUGE_VAL : HUGE_VAL);
  };
  if (is_huge_integer(a)) {
    const Array right = to_array(b);
    return {beside(a, right), right};
  }
  const Array left = to_array(a);
  return {left, is_huge_integer(b) ? beside(b, left) : to_array(b)};
} catch (const nb::python_error& error) {
  if (error.matches(PyExc_TypeError)) throw nb::next_overload();
  throw;
}

void check_device(DeviceArgument device) {
  if (!device) return;
  const std::string current = current_device().info().id;
  if (Device::open(*device).info().id == current) return;
  fail(
      "device: work runs on the current device, which is {}; put it inside `with "
      "shoal.device(\"{}\")`",
      current, *device);
}

nb::object to_numpy(DType dtype) {
  if (dtype == DType::bf16) return bfloat16();
  return nb::borrow(numpy_types().at(static_cast<std::size_t>(dtype)));
}

std::optional<DType> to_dtype(nb::handle value) try {
  if (nb::isinstance<nb::str>(value) && value.equal(nb::str("bfloat16"))) return DType::bf16;
  const nb::object wanted = nb::module_::import_("numpy").attr("dtype")(value);
  const std::vector<nb::handle>& types = numpy_types();
  const auto found =
      std::ranges::find_if(types, [&](nb::handle type) { return type && type.equal(wanted); });
  if (found != types.end()) return static_cast<DType>(found - types.begin());
  if (wanted.attr("name").equal(nb::str("bfloat16"))) return DType::bf16;
  return std::nullopt;
} catch (const nb::python_error&) {
  return std::nullopt;
}

bool find_choice(nb::handle source, std::string_view names, int& position) noexcept {
  std::string_view given;
  if (!nb::try_cast(source, given, false)) return false;
  const std::vector<std::string_view> choices = split_choices(names);
  position = static_cast<int>(std::ranges::find(choices, given) - choices.begin());
  return position < std::ssize(choices);
}

nb::handle name_choice(std::string_view names, int position) noexcept {
  return nb::cast(split_choices(names).at(position)).release();
}

}  // namespace shoal::python
