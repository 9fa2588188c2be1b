#pragma once

// Functions that slide a `Window` take its parts as keywords.

#include "casters.h"
#include "working.h"

namespace shoal::python {

/// One number stands for every spatial axis of `x`.
inline Shape for_each_axis(const Shape& lengths, const Array& x) {
  return lengths.size() == 1 ? Shape(std::max(x.ndim() - 2, 0), lengths.front()) : lengths;
}

/// Binds `function(x, second, window, rest...)`. `extra` names the rest, and may add a docstring.
template <class Result, class Second, class... Rest, class... Extra>
void define_windowed(nb::module_& module, const char* name,
                     Result (*function)(const Array&, const Second&, const Window&, Rest...),
                     const char* second_name, const Extra&... extra) {
  using namespace nb::literals;
  const auto apply = [function](const Array& x, Second second, const Shape& stride,
                                const Shape& dilation, const Shape& padding,
                                const std::optional<Shape>& padding_after, Rest... rest) {
    if constexpr (std::is_same_v<Second, Shape>) second = for_each_axis(second, x);
    const Window window{for_each_axis(stride, x), for_each_axis(dilation, x),
                        for_each_axis(padding, x),
                        for_each_axis(padding_after.value_or(padding), x)};
    return function(x, second, window, rest...);
  };
  module.def(name, apply, "x"_a, nb::arg(second_name), nb::kw_only(), "stride"_a = Shape(),
             "dilation"_a = Shape(), "padding"_a = 0, "padding_after"_a = nb::none(), extra...,
             working);
}

}  // namespace shoal::python
