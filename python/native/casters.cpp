#include "casters.h"

#include <cmath>

namespace shoal::python {
namespace {

/// In the order of `DType`. NumPy has no bf16 of its own.
const std::vector<nb::handle>& numpy_types() {
  // Filled under the GIL, which a static's own lock must not be held across.
  static std::vector<nb::handle> types;
  if (!types.empty()) return types;
  const nb::object dtype = nb::module_::import_("numpy").attr("dtype");
  std::vector<nb::handle> found;
  for (const char* code : {"?", "i1", "u1", "i4", "u4", "i8", "f2", "", "f4", "f8", "c8", "c16"}) {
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

Array to_array(nb::handle value) {
  PyObject* const object = value.ptr();
  if (nb::isinstance(value, nb::type<Array>())) return *nb::inst_ptr<Array>(value);
  if (PyBool_Check(object)) return object == Py_True;
  if (PyFloat_CheckExact(object)) return PyFloat_AsDouble(object);
  if (PyLong_Check(object)) {
    const std::int64_t number = PyLong_AsLongLong(object);
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    return number;
  }
  return to_array(nb::module_::import_("shoal._exchange").attr("operand")(value));
}

std::pair<Array, Array> to_operands(Binary function, nb::handle a, nb::handle b) {
  static constexpr std::array<Binary, 6> comparisons{equal,      not_equal, less,
                                                     less_equal, greater,   greater_equal};
  const auto beside = [&](nb::handle number, const Array& other) {
    if (other.dtype() > DType::i64) return to_array(nb::float_(number));
    if (std::ranges::count(comparisons, function) == 0) return to_array(number);
    return Array(nb::borrow(number) < nb::int_(0) ? -HUGE_VAL : HUGE_VAL);
  };
  if (is_huge_integer(a)) {
    const Array right = to_array(b);
    return {beside(a, right), right};
  }
  const Array left = to_array(a);
  return {left, is_huge_integer(b) ? beside(b, left) : to_array(b)};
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
