// Most functions of <shoal/ops.h>, with NumPy's arguments. A new one is a line here, and
// scripts/stubs then gives it its stub.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/variant.h>
#include <shoal/transforms.h>

#include <numbers>

#include "arguments.h"
#include "base/error.h"
#include "casters.h"
#include "table.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;

Array transposed(const Array& x, const std::optional<Axes>& axes) {
  return transpose(x, axes.value_or(Axes()));
}

Array squeezed(const Array& x, const std::optional<Axes>& axes) {
  Shape shape = x.shape();
  std::erase(shape, 1);
  return axes ? squeeze(x, *axes) : reshape(x, shape);
}

Arrays pieces(const Array& x, const std::variant<std::int64_t, Shape>& where, int axis) {
  if (const auto* cuts = std::get_if<Shape>(&where)) return split(x, *cuts, axis);
  const std::int64_t count = std::get<std::int64_t>(where);
  const std::int64_t length = x.shape(axis);
  if (count < 1 || length % count != 0) fail("split: {} is not {} equal pieces", length, count);
  Shape cuts;
  for (std::int64_t piece = 1; piece < count; ++piece) cuts.push_back(length / count * piece);
  return split(x, cuts, axis);
}

Array padded(const Array& x, const Array& widths, PadMode mode, const Array& value) {
  if (widths.dtype() > DType::i64) fail("pad: the widths must be integers");
  const Array pairs = broadcast_to(constant(widths), {x.ndim(), 2});
  return pad(x, slice(pairs, 1, 0, 1).to_vector<std::int64_t>(),
             slice(pairs, 1, 1, 2).to_vector<std::int64_t>(), mode, value);
}

Array taken(const Array& x, const Array& indices, OptionalAxis axis) {
  return take(flat_unless(axis, x), indices, axis.value_or(0));
}

/// Nothing can tell a copy from a view, since assigning to one leaves the other as it is.
Array reshaped(const Array& x, const Shape& shape, std::optional<bool> /*copy*/) {
  return reshape(x, shape);
}

Array converted(const Array& x, DType dtype, bool /*copy*/, DeviceArgument device) {
  check_device(device);
  return astype(x, dtype);
}

Array repeated(const Array& x, const Array& counts, OptionalAxis axis) {
  return repeat(flat_unless(axis, x), counts, axis.value_or(0));
}

Array joined(Arrays arrays, OptionalAxis axis) {
  for (Array& x : arrays) x = flat_unless(axis, x);
  return concatenate(arrays, axis.value_or(0));
}

Array diagonal_at(const Array& x, std::int64_t offset, int first, int second) {
  return diagonal(x, first, second, offset);
}

nb::tuple broadcast_together(const nb::args& given) { return of_each(given, broadcast_arrays); }

Shape common_shape(const nb::args& given) {
  Shape common;
  for (const nb::handle item : given) {
    Shape shape;
    if (!nb::try_cast(item, shape))
      throw nb::type_error("broadcast_shapes: a shape holds integers");
    common = broadcast_shapes(common, shape);
  }
  return common;
}

void define_arrangement(nb::module_& module) {
  module.def("reshape", reshaped, "x"_a, "shape"_a, nb::kw_only(), "copy"_a = nb::none(), working);
  module.def("moveaxis", moveaxis, "x"_a, "source"_a, "destination"_a, working);
  module.def("roll", roll, "x"_a, "shift"_a, "axis"_a = nb::none(), working);
  module.def("repeat", repeated, "x"_a, "repeats"_a, "axis"_a = nb::none(), working);
  module.def("broadcast_arrays", broadcast_together,
             nb::sig("def broadcast_arrays(*arrays: numpy.typing.ArrayLike) -> "
                     "tuple[shoal._core.Array, ...]"));
  module.def("transpose", transposed, "x"_a, "axes"_a = nb::none(), working);
  module.def("swapaxes", swapaxes, "x"_a, "axis1"_a, "axis2"_a, working);
  module.def("expand_dims", expand_dims, "x"_a, "axis"_a, working);
  module.def("squeeze", squeezed, "x"_a, "axis"_a = nb::none(), working);
  module.def("broadcast_to", broadcast_to, "x"_a, "shape"_a, working);
  module.def(
      "broadcast_shapes", common_shape,
      nb::sig(
          "def broadcast_shapes(*shapes: int | collections.abc.Sequence[int]) -> tuple[int, ...]"));
  module.def("flip", flip, "x"_a, "axis"_a = nb::none(), working);
  module.def("diagonal", diagonal_at, "x"_a, "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1, working);
  module.def("split", pieces, "x"_a, "indices_or_sections"_a, "axis"_a = 0, working);
  module.def("unstack", unstack, "x"_a, "axis"_a = 0, working);
  module.def("concatenate", joined, "arrays"_a, "axis"_a.none() = 0, working);
  module.def("stack", stack, "arrays"_a, "axis"_a = 0, working);
  module.def("tile", tile, "x"_a, "reps"_a, working);
  module.def("pad", padded, "x"_a, "pad_width"_a, "mode"_a = PadMode::constant,
             "constant_values"_a.sig("0") = nb::int_(0), working);
  module.def("take", taken, "x"_a, "indices"_a, "axis"_a = nb::none(), working);
  module.def("add_at", add_at, "x"_a, "indices"_a, "updates"_a, "axis"_a = 0, working,
             "x with updates added where take would pick them.");
}

Array phase(const Array& x, bool in_degrees) {
  return in_degrees ? angle(x) * (180 / std::numbers::pi) : angle(x);
}

void define_elementwise(nb::module_& module) {
  // clang-format off
  for (const auto& [name, function] : Table<Unary>{
      ROW(negative), ROW(abs), ROW(sign), ROW(square), ROW(floor), ROW(ceil), ROW(trunc),
      ROW(reciprocal), ROW(sqrt), ROW(rsqrt), ROW(exp), ROW(expm1), ROW(log), ROW(log1p),
      ROW(log2), ROW(log10), ROW(signbit),
      ROW(sin), ROW(cos), ROW(tan), ROW(arcsin), ROW(arccos), ROW(arctan),
      ROW(sinh), ROW(cosh), ROW(tanh), ROW(arcsinh), ROW(arccosh), ROW(arctanh),
      ROW(erf), ROW(sigmoid), ROW(relu), ROW(gelu),
      ROW(isnan), ROW(isinf), ROW(isfinite), ROW(logical_not), ROW(bitwise_not),
      ROW(real), ROW(imag), ROW(conj),
      ROW(copy), ROW(constant), ROW(stop_gradient)}) {
    module.def(name, function, "x"_a, working);
  }
  const Table<Binary> binary{
      ROW(add), ROW(subtract), ROW(multiply), ROW(divide), ROW(floor_divide), ROW(remainder),
      ROW(fmod), ROW(power), ROW(arctan2), ROW(squared_difference), ROW(heaviside),
      ROW(maximum), ROW(minimum), ROW(hypot), ROW(logaddexp), ROW(copysign), ROW(nextafter),
      ROW(equal), ROW(not_equal), ROW(less), ROW(less_equal), ROW(greater), ROW(greater_equal),
      ROW(logical_and), ROW(logical_or), ROW(logical_xor),
      ROW(bitwise_and), ROW(bitwise_or), ROW(bitwise_xor), ROW(left_shift), ROW(right_shift),
      ROW(matmul)};
  // clang-format on
  for (const auto& [name, function] : binary) {
    const auto apply = [function = function](const ArrayLike& a, const ArrayLike& b) {
      const auto [left, right] = to_operands(function, a, b);
      const Working work;
      return function(left, right);
    };
    module.def(name, apply, "a"_a, "b"_a);
  }
  module.def("round", nb::overload_cast<const Array&, int>(round), "x"_a, "decimals"_a = 0,
             working);
  module.def("astype", converted, "x"_a, "dtype"_a, nb::kw_only(), "copy"_a = true,
             "device"_a = nb::none(), working);
  module.def("angle", phase, "x"_a, "deg"_a = false, working);
  module.def("complex", complex, "real"_a, "imag"_a, working);
  module.def("add_n", add_n, "arrays"_a, working, "The sum of one or more arrays.");
  module.def("where", where, "condition"_a, "a"_a, "b"_a, working);
  module.def("clip", clip, "x"_a, "min"_a = nb::none(), "max"_a = nb::none(), working);
}

Array contracted(std::string_view subscripts, const nb::args& operands) {
  Arrays arrays;
  for (const nb::handle operand : operands) arrays.push_back(to_array(operand));
  const Working work;
  return einsum(subscripts, arrays);
}

/// A count stands for so many last axes of `a`, and first axes of `b`.
Array summed_over(const Array& a, const Array& b,
                  const std::variant<int, std::pair<Axes, Axes>>& axes) {
  if (const auto* listed = std::get_if<1>(&axes))
    return tensordot(a, b, listed->first, listed->second);
  const int count = std::get<int>(axes);
  if (count < 0 || count > a.ndim()) fail("tensordot: cannot sum over {} axes", count);
  Axes last;
  Axes first;
  for (int axis = 0; axis < count; ++axis) {
    last.push_back(axis - count);
    first.push_back(axis);
  }
  return tensordot(a, b, last, first);
}

void define_products(nb::module_& module) {
  module.def("dot", dot, "a"_a, "b"_a, working);
  module.def("tensordot", summed_over, "a"_a, "b"_a, "axes"_a = 2, working);
  module.def("vecdot", vecdot, "a"_a, "b"_a, nb::kw_only(), "axis"_a = -1, working);
  module.def("softmax", softmax, "x"_a, "axis"_a = -1, working);
  module.def("layer_norm", layer_norm, "x"_a, "weight"_a, "bias"_a, "epsilon"_a = 1e-5, working,
             "Normalises the last axis.");
  module.def("einsum", contracted,
             nb::sig("def einsum(subscripts: str, /, *operands: numpy.typing.ArrayLike) -> "
                     "shoal._core.Array"));
}

}  // namespace

void bind_ops(nb::module_& module) {
  define_arrangement(module);
  define_elementwise(module);
  define_products(module);
}

}  // namespace shoal::python
