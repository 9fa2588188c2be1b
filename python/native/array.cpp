// The class Array, and its exchange with NumPy as bytes.

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <shoal/indexing.h>

#include <string>

#include "assignment.h"
#include "casters.h"
#include "ops/bindings.h"
#include "table.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;
using Class = nb::class_<Array>;

Array from_bytes(const Bytes& bytes, const Shape& shape, DType dtype, bool copy) {
  if (copy) return Array::from_bytes(span_of(bytes), shape, dtype);
  return Array::wrap({std::make_shared<Bytes>(bytes), bytes.data()}, shape, dtype);
}

/// It is writable in name only.
nb::ndarray<nb::numpy, std::uint8_t> bytes_of(const Array& x) {
  const std::span<const std::byte> bytes = [&] {
    const Working work;
    return x.bytes();
  }();
  const nb::capsule owner(new Array(x),
                          [](void* held) noexcept { delete static_cast<Array*>(held); });
  return {const_cast<std::byte*>(bytes.data()), {bytes.size()}, owner};
}

void define_operator(Class& type, const std::string& name, Binary function, bool reflected) {
  const auto apply = [function, reflected](nb::handle self, const ArrayLike& other) {
    const auto [left, right] =
        reflected ? to_operands(function, other, self) : to_operands(function, self, other);
    const Working work;
    return function(left, right);
  };
  const std::string method = fmt::format("__{}{}__", reflected ? "r" : "", name);
  type.def(method.c_str(), apply, nb::is_operator());
}

void define_in_place(Class& type, const std::string& name, Binary function) {
  const auto apply = [function](nb::handle self, const ArrayLike& other) {
    check_operand_is_kept(self);
    assign(self, [&](const Array& x) {
      const Array operand = to_operands(function, self, other).second;
      const Working work;
      return fitted_in_place(x, function(x, operand));
    });
    return nb::borrow(self);
  };
  const std::string method = fmt::format("__i{}__", name);
  const std::string signature =
      fmt::format("def {}(self, arg: numpy.typing.ArrayLike, /) -> Array", method);
  type.def(method.c_str(), apply, nb::is_operator(), nb::sig(signature.c_str()));
}

void define_operators(Class& type) {
  for (const auto& [name, function] : Table<Binary>{{"add", add},
                                                    {"sub", subtract},
                                                    {"mul", multiply},
                                                    {"truediv", divide},
                                                    {"floordiv", floor_divide},
                                                    {"mod", remainder},
                                                    {"pow", power},
                                                    {"matmul", matmul},
                                                    {"and", bitwise_and},
                                                    {"or", bitwise_or},
                                                    {"xor", bitwise_xor},
                                                    {"lshift", left_shift},
                                                    {"rshift", right_shift}}) {
    define_operator(type, name, function, false);
    define_operator(type, name, function, true);
    define_in_place(type, name, function);
  }
  for (const auto& [name, function] : Table<Binary>{{"eq", equal},
                                                    {"ne", not_equal},
                                                    {"lt", less},
                                                    {"le", less_equal},
                                                    {"gt", greater},
                                                    {"ge", greater_equal}}) {
    define_operator(type, name, function, false);
  }
  type.def("__neg__", Unary(negative), working)
      .def("__pos__", [](const Array& x) { return x; })
      .def("__invert__", Unary(bitwise_not), working)
      .def("__abs__", Unary(abs), working);
  type.attr("__hash__") = nb::none();
  // Masked arrays and SciPy's sparse ones then leave their operators to this class.
  type.attr("__array_priority__") = 100;
}

/// The method is the function of the same name in _methods.py.
void define_in_python(Class& type, const std::string& signature) {
  const std::string name = signature.substr(0, signature.find('('));
  const auto call = [name](nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
    return nb::module_::import_("shoal._methods").attr(name.c_str())(self, *args, **kwargs);
  };
  type.def(name.c_str(), call, nb::sig(("def " + signature).c_str()));
}

/// Nothing, unless `key` is one or more of Python's integers, each in range.
std::optional<Shape> plain_positions(const Array& x, nb::handle key) {
  Shape positions;
  for (const nb::handle item :
       PyTuple_CheckExact(key.ptr()) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key)) {
    std::int64_t position = 0;
    if (std::ssize(positions) == x.ndim() || !PyLong_CheckExact(item.ptr()) ||
        !nb::try_cast(item, position))
      return {};
    const std::int64_t length = x.shape()[positions.size()];
    if (position < -length || position >= length) return {};
    positions.push_back(position < 0 ? position + length : position);
  }
  return positions;
}

/// Integers alone are the commonest key in a loop. _indexing.py takes the rest.
nb::object item_of(nb::handle self, nb::handle key) {
  Array x = nb::cast<Array>(self);
  const std::optional<Shape> positions = plain_positions(x, key);
  if (!positions) return nb::module_::import_("shoal._indexing").attr("index")(self, key);
  {
    const Working work;
    const Shape rest(x.shape().begin() + std::ssize(*positions), x.shape().end());
    for (int axis = 0; const std::int64_t position : *positions)
      x = slice(x, axis++, position, position + 1);
    x = reshape(x, rest);
  }
  return nb::cast(std::move(x));
}

nb::object get_item(nb::handle self, nb::handle key) {
  return as_view(item_of(self, key), self, "link_item", key);
}

void set_item(nb::handle self, nb::handle key, nb::handle value) {
  check_item_is_kept(self);
  assign(self, [&](const Array& x) {
    const Array values = to_array(value);
    const std::optional<Shape> positions = plain_positions(x, key);
    if (!positions || std::ssize(*positions) + values.ndim() > x.ndim()) {
      return to_array(
          nb::module_::import_("shoal._indexing").attr("assigned")(Array(x), key, Array(values)));
    }
    std::vector<Slice> slices;
    for (const std::int64_t position : *positions) slices.push_back({position, position + 1});
    const Working work;
    return update_slice(x, slices, values);
  });
  const Array result = to_array(self);
  const Working work;
  bindings::finish_assignment(result);
}

/// Each slice is a start, a stop and a step.
Array with_slices(
    const Array& x,
    const std::vector<std::tuple<std::int64_t, std::optional<std::int64_t>, std::int64_t>>& given,
    const Array& values) {
  std::vector<Slice> slices;
  for (const auto& [start, stop, step] : given) slices.push_back({start, stop, step});
  return update_slice(x, slices, values);
}

void define_transpose(Class& type, const char* name, Unary function) {
  const auto get = [name, function](nb::handle self) {
    Array x = to_array(self);
    {
      const Working work;
      x = function(x);
    }
    return as_view(nb::cast(std::move(x)), self, "link_attribute", nb::str(name));
  };
  type.def_prop_ro(name, get, nb::sig(fmt::format("def {}(self) -> Array", name).c_str()));
}

/// Returns false, having done nothing, unless all of `items` are arrays.
bool eval_if_arrays(const nb::tuple& items) {
  std::vector<Array> arrays;
  for (const nb::handle item : items) {
    if (!is_array(item)) return false;
    arrays.push_back(*nb::inst_ptr<Array>(item));
  }
  const Working work;
  eval(arrays);
  return true;
}

void define_methods(Class& type) {
  type.def("__getitem__", get_item, nb::arg().none(),
           nb::sig("def __getitem__(self, key: object, /) -> Array"));
  type.def("__setitem__", set_item, nb::arg().none(), nb::arg().none(),
           nb::sig("def __setitem__(self, key: object, value: numpy.typing.ArrayLike, /) -> None"));
  // An assignment changes only the Python object that it is made to, so these are true copies.
  const auto snapshot = [](const Array& x) { return x; };
  type.def("copy", snapshot).def("__copy__", snapshot);
  for (const char* signature : {
           "__len__(self) -> int",
           "__iter__(self) -> collections.abc.Iterator[Array]",
           "__contains__(self, value: object, /) -> bool",
           "__bool__(self) -> bool",
           "__int__(self) -> int",
           "__index__(self) -> int",
           "__float__(self) -> float",
           "__complex__(self) -> complex",
           "__repr__(self) -> str",
           "__str__(self) -> str",
           "__format__(self, format_spec: str, /) -> str",
           "__reduce__(self) -> tuple[typing.Any, ...]",
           ("__array__(self, dtype: numpy.typing.DTypeLike | None = None, copy: bool | None = None)"
            " -> numpy.typing.NDArray[typing.Any]"),
           ("__dlpack__(self, *, stream: None = None, max_version: tuple[int, int] | None = None, "
            "dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> typing.Any"),
           "__dlpack_device__(self) -> tuple[int, int]",
           "__deepcopy__(self, memo: typing.Any, /) -> Array",
           "__array_namespace__(self, *, api_version: str | None = None) -> typing.Any",
           ("__array_ufunc__(self, ufunc: numpy.ufunc, method: str, /, *inputs: typing.Any, "
            "**options: typing.Any) -> typing.Any"),
           ("__array_function__(self, function: typing.Any, types: typing.Any, args: typing.Any, "
            "kwargs: typing.Any, /) -> typing.Any"),
           "to_device(self, device: str, /, *, stream: None = None) -> Array",
           "__round__(self, ndigits: int | None = None) -> typing.Any",
           "conjugate(self) -> Array",
           "ravel(self) -> Array",
           "swapaxes(self, axis1: int, axis2: int) -> Array",
           "dot(self, other: numpy.typing.ArrayLike, /) -> Array",
           "round(self, decimals: int = 0) -> Array",
           ("clip(self, min: numpy.typing.ArrayLike | None = None, "
            "max: numpy.typing.ArrayLike | None = None) -> Array"),
           "take(self, indices: numpy.typing.ArrayLike, axis: int | None = None) -> Array",
           "repeat(self, repeats: numpy.typing.ArrayLike, axis: int | None = None) -> Array",
           "diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array",
           "nonzero(self) -> tuple[Array, ...]",
           "argsort(self, axis: int = -1) -> Array",
           "cumsum(self, axis: int | None = None) -> Array",
           "cumprod(self, axis: int | None = None) -> Array",
           "item(self) -> typing.Any",
           "tolist(self) -> typing.Any",
           "astype(self, dtype: numpy.typing.DTypeLike, *, copy: bool = True) -> Array",
           "reshape(self, *shape: int | collections.abc.Sequence[int]) -> Array",
           "transpose(self, *axes: int | collections.abc.Sequence[int]) -> Array",
           "squeeze(self, axis: int | collections.abc.Sequence[int] | None = None) -> Array",
           "flatten(self) -> Array",
           "conj(self) -> Array",
           "argmax(self, axis: int | None = None, *, keepdims: bool = False) -> Array",
           "argmin(self, axis: int | None = None, *, keepdims: bool = False) -> Array",
       }) {
    define_in_python(type, signature);
  }
  for (const std::string reduction : {"sum", "prod", "mean", "max", "min", "all", "any"}) {
    define_in_python(type, reduction +
                               "(self, axis: int | collections.abc.Sequence[int] | None = "
                               "None, *, keepdims: bool = False) -> Array");
  }
  for (const std::string spread : {"var", "std"}) {
    define_in_python(type, spread +
                               "(self, axis: int | collections.abc.Sequence[int] | None = "
                               "None, *, ddof: float = 0, keepdims: bool = False) -> Array");
  }
}

}  // namespace

void bind_array(nb::module_& module) {
  Class type(module, "Array",
             "An array. It is computed when its values are read, on the device that is "
             "current then. `asarray` makes one.",
             nb::type_slots(buffer_slots()), nb::is_weak_referenceable());
  type.def_prop_ro("shape", [](const Array& x) { return x.shape(); })
      .def_prop_ro("dtype", &Array::dtype)
      .def_prop_ro("ndim", &Array::ndim)
      .def_prop_ro("size", &Array::size)
      .def_prop_ro("itemsize", [](const Array& x) { return size_of(x.dtype()); })
      .def_prop_ro("nbytes", [](const Array& x) { return x.size() * size_of(x.dtype()); })
      .def_prop_ro(
          "device", [](const Array& /*x*/) { return current_device().info().id; }, working,
          "The current device, on which any array is computed.")
      .def_prop_ro("real", Unary(real), working)
      .def_prop_ro("imag", Unary(imag), working);
  define_transpose(type, "T", [](const Array& x) { return transpose(x); });
  define_transpose(type, "mT", [](const Array& x) { return swapaxes(x, -1, -2); });
  define_operators(type);
  define_methods(type);

  module.def("from_bytes", from_bytes, "bytes"_a, "shape"_a, "dtype"_a, "copy"_a, working);
  module.def("weakened", bindings::weak_floats);
  module.def("bytes_of", bytes_of);
  module.def("eval_if_arrays", eval_if_arrays);
  module.def("is_traced", bindings::is_traced);
  module.def("is_same", bindings::is_same);
  module.def("replace", [](nb::handle x, const Array& value) {
    assign(x, [&](const Array& /*old*/) { return value; });
  });
  module.def("set_value", [](nb::handle x, const Array& value) {
    if (is_array(x)) *nb::inst_ptr<Array>(x) = value;
  });
  module.def("check_device", check_device, "device"_a.none(), working);
  module.def("update_slice", with_slices, "x"_a, "slices"_a, "values"_a, working);
  module.def("slice", slice, "x"_a, "axis"_a, "start"_a.none(), "stop"_a.none(), "step"_a, working);
}

}  // namespace shoal::python
