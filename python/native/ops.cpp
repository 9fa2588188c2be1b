// The array functions. A new one is a line here; scripts/stubs then gives it its stub.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <shoal/transforms.h>

#include "casters.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;
using OptionalAxis = std::optional<int>;

template <class Function>
using Table = std::initializer_list<std::pair<const char*, Function>>;
// clang-format off
#define ROW(function) {#function, shoal::function}
// clang-format on

/// With no axis, NumPy works along the flattened array.
Array flat_unless(OptionalAxis axis, const Array& x) { return axis ? x : reshape(x, {x.size()}); }

void define_elementwise(nb::module_& module) {
  for (const auto& [name, function] : Table<Unary>{
           ROW(negative), ROW(abs),          ROW(sign),        ROW(square),  ROW(floor), ROW(ceil),
           ROW(round),    ROW(sqrt),         ROW(exp),         ROW(log),     ROW(sin),   ROW(cos),
           ROW(arctan),   ROW(tanh),         ROW(erf),         ROW(sigmoid), ROW(relu),  ROW(gelu),
           ROW(isnan),    ROW(isinf),        ROW(logical_not), ROW(real),    ROW(imag),  ROW(conj),
           ROW(constant), ROW(stop_gradient)}) {
    module.def(name, function, "x"_a, working);
  }
  for (const auto& [name, function] :
       Table<Binary>{ROW(add),          ROW(subtract),   ROW(multiply),    ROW(divide),
                     ROW(floor_divide), ROW(remainder),  ROW(fmod),        ROW(power),
                     ROW(maximum),      ROW(minimum),    ROW(equal),       ROW(not_equal),
                     ROW(less),         ROW(less_equal), ROW(greater),     ROW(greater_equal),
                     ROW(logical_and),  ROW(logical_or), ROW(logical_xor), ROW(matmul)}) {
    const auto apply = [function = function](const ArrayLike& a, const ArrayLike& b) {
      const auto [left, right] = to_operands(a, b);
      const Working work;
      return function(left, right);
    };
    module.def(name, apply, "a"_a, "b"_a);
  }
  module.def("astype", astype, "x"_a, "dtype"_a, working);
  module.def("where", where, "condition"_a, "a"_a, "b"_a, working);
  module.def("clip", clip, "x"_a, "min"_a, "max"_a, working);
}

}  // namespace

void bind_ops(nb::module_& module) {
  define_elementwise(module);
  const auto dtype = "dtype"_a = "float32";
  module.def("full", full, "shape"_a, "fill_value"_a, dtype, working);
  module.def("zeros", zeros, "shape"_a, dtype, working);
  module.def("ones", ones, "shape"_a, dtype, working);
  module.def(
      "arange",
      [](std::int64_t start, std::optional<std::int64_t> stop, std::int64_t step, DType dtype) {
        return arange(stop ? start : 0, stop.value_or(start), step, dtype);
      },
      "start"_a, "stop"_a = nb::none(), "step"_a = 1, "dtype"_a = "int64", working);
  module.def("reshape", reshape, "x"_a, "shape"_a, working);
  module.def(
      "transpose",
      [](const Array& x, const std::optional<Axes>& axes) {
        return transpose(x, axes.value_or(Axes()));
      },
      "x"_a, "axes"_a = nb::none(), working);
  module.def("swapaxes", swapaxes, "x"_a, "axis1"_a, "axis2"_a, working);
  module.def("expand_dims", expand_dims, "x"_a, "axis"_a, working);
  module.def(
      "squeeze",
      [](const Array& x, const std::optional<Axes>& axes) {
        Shape shape = x.shape();
        std::erase(shape, 1);
        return axes ? squeeze(x, *axes) : reshape(x, shape);
      },
      "x"_a, "axis"_a = nb::none(), working);
  module.def("broadcast_to", broadcast_to, "x"_a, "shape"_a, working);
  module.def("concatenate", concatenate, "arrays"_a, "axis"_a = 0, working);
  module.def(
      "take",
      [](const Array& x, const Array& indices, OptionalAxis axis) {
        return take(flat_unless(axis, x), indices, axis.value_or(0));
      },
      "x"_a, "indices"_a, "axis"_a = nb::none(), working);
  using Reduction = Array (*)(const Array&, const std::optional<Axes>&, bool);
  for (const auto& [name, function] :
       Table<Reduction>{ROW(sum), ROW(prod), ROW(mean), ROW(max), ROW(min)}) {
    module.def(name, function, "x"_a, "axis"_a = nb::none(), nb::kw_only(), "keepdims"_a = false,
               working);
  }
  for (const auto& [name, function] :
       Table<Array (*)(const Array&, int, bool)>{ROW(argmax), ROW(argmin)}) {
    const auto apply = [function = function](const Array& x, OptionalAxis axis, bool keepdims) {
      if (axis) return function(x, *axis, keepdims);
      return reshape(function(flat_unless(axis, x), 0, false), Shape(keepdims ? x.ndim() : 0, 1));
    };
    module.def(name, apply, "x"_a, "axis"_a = nb::none(), nb::kw_only(), "keepdims"_a = false,
               working);
  }
}

}  // namespace shoal::python
