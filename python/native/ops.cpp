// The functions of <shoal/ops.h>, with NumPy's arguments. A new one is a line here, and
// scripts/stubs then gives it its stub.

#include <nanobind/stl/variant.h>
#include <shoal/transforms.h>

#include "base/error.h"
#include "casters.h"
#include "table.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;
using OptionalAxis = std::optional<int>;

/// With no axis, NumPy works along the flattened array.
Array flat_unless(OptionalAxis axis, const Array& x) { return axis ? x : reshape(x, {x.size()}); }

Array range(std::int64_t start, std::optional<std::int64_t> stop, std::int64_t step, DType dtype) {
  return arange(stop ? start : 0, stop.value_or(start), step, dtype);
}

void define_creation(nb::module_& module) {
  const auto dtype = "dtype"_a = "float32";
  module.def("full", full, "shape"_a, "fill_value"_a, dtype, working);
  module.def("zeros", zeros, "shape"_a, dtype, working);
  module.def("ones", ones, "shape"_a, dtype, working);
  module.def("arange", range, "start"_a, "stop"_a = nb::none(), "step"_a = 1, "dtype"_a = "int64",
             working, "Of integers; linspace takes floats.");
  module.def("linspace", linspace, "start"_a, "stop"_a, "num"_a = 50, nb::kw_only(), dtype,
             working);
}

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

void define_arrangement(nb::module_& module) {
  module.def("reshape", reshape, "x"_a, "shape"_a, working);
  module.def("transpose", transposed, "x"_a, "axes"_a = nb::none(), working);
  module.def("swapaxes", swapaxes, "x"_a, "axis1"_a, "axis2"_a, working);
  module.def("expand_dims", expand_dims, "x"_a, "axis"_a, working);
  module.def("squeeze", squeezed, "x"_a, "axis"_a = nb::none(), working);
  module.def("broadcast_to", broadcast_to, "x"_a, "shape"_a, working);
  module.def("broadcast_shapes", broadcast_shapes, "a"_a, "b"_a);
  module.def("flip", flip, "x"_a, "axis"_a = nb::none(), working);
  module.def("diagonal", diagonal, "x"_a, nb::kw_only(), "axis1"_a = 0, "axis2"_a = 1, working);
  module.def("split", pieces, "x"_a, "indices_or_sections"_a, "axis"_a = 0, working);
  module.def("unstack", unstack, "x"_a, "axis"_a = 0, working);
  module.def("concatenate", concatenate, "arrays"_a, "axis"_a = 0, working);
  module.def("stack", stack, "arrays"_a, "axis"_a = 0, working);
  module.def("tile", tile, "x"_a, "reps"_a, working);
  module.def("pad", padded, "x"_a, "pad_width"_a, "mode"_a = PadMode::constant,
             "constant_values"_a.sig("0") = nb::int_(0), working);
  module.def("take", taken, "x"_a, "indices"_a, "axis"_a = nb::none(), working);
  module.def("add_at", add_at, "x"_a, "indices"_a, "updates"_a, "axis"_a = 0, working,
             "x with updates added where take would pick them.");
}

void define_elementwise(nb::module_& module) {
  // clang-format off
  for (const auto& [name, function] : Table<Unary>{
      ROW(negative), ROW(abs), ROW(sign), ROW(square), ROW(floor), ROW(ceil), ROW(round),
      ROW(reciprocal), ROW(sqrt), ROW(rsqrt), ROW(exp), ROW(expm1), ROW(log), ROW(log1p),
      ROW(sin), ROW(cos), ROW(tan), ROW(arcsin), ROW(arccos), ROW(arctan),
      ROW(sinh), ROW(cosh), ROW(tanh), ROW(arcsinh), ROW(arccosh), ROW(arctanh),
      ROW(erf), ROW(sigmoid), ROW(relu), ROW(gelu),
      ROW(isnan), ROW(isinf), ROW(isfinite), ROW(logical_not), ROW(bitwise_not),
      ROW(real), ROW(imag), ROW(conj),
      ROW(zeros_like), ROW(ones_like), ROW(copy), ROW(diag), ROW(constant), ROW(stop_gradient)}) {
    module.def(name, function, "x"_a, working);
  }
  const Table<Binary> binary{
      ROW(add), ROW(subtract), ROW(multiply), ROW(divide), ROW(floor_divide), ROW(remainder),
      ROW(fmod), ROW(power), ROW(arctan2), ROW(squared_difference), ROW(heaviside),
      ROW(maximum), ROW(minimum),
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
  module.def("astype", astype, "x"_a, "dtype"_a, working);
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

void define_reductions(nb::module_& module) {
  const auto axis = "axis"_a = nb::none();
  const auto keepdims = "keepdims"_a = false;
  for (const auto& [name, function] : Table<decltype(&sum)>{
           ROW(sum), ROW(prod), ROW(mean), ROW(max), ROW(min), ROW(all), ROW(any)}) {
    module.def(name, function, "x"_a, axis, nb::kw_only(), keepdims, working);
  }
  for (const auto& [name, function] : Table<decltype(&argmax)>{ROW(argmax), ROW(argmin)}) {
    const auto apply = [function = function](const Array& x, OptionalAxis along, bool keep) {
      if (along) return function(x, *along, keep);
      return reshape(function(flat_unless(along, x), 0, false), Shape(keep ? x.ndim() : 0, 1));
    };
    module.def(name, apply, "x"_a, axis, nb::kw_only(), keepdims, working);
  }
  for (const auto& [name, function] : Table<decltype(&cumsum)>{ROW(cumsum), ROW(cumprod)}) {
    const auto apply = [function = function](const Array& x, OptionalAxis along) {
      return function(flat_unless(along, x), along.value_or(0));
    };
    module.def(name, apply, "x"_a, axis, working);
  }
  module.def("softmax", softmax, "x"_a, "axis"_a = -1, working);
  module.def("layer_norm", layer_norm, "x"_a, "weight"_a, "bias"_a, "epsilon"_a = 1e-5, working,
             "Normalises the last axis.");
  module.def("einsum", contracted,
             nb::sig("def einsum(subscripts: str, /, *operands: numpy.typing.ArrayLike) -> "
                     "shoal._core.Array"));
}

}  // namespace

void bind_ops(nb::module_& module) {
  define_creation(module);
  define_arrangement(module);
  define_elementwise(module);
  define_reductions(module);
}

}  // namespace shoal::python
