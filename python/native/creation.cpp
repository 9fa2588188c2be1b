// The functions that make arrays, with the arguments of NumPy and the array API standard.

#include <complex>

#include "arguments.h"
#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"

SHOAL_CHOICES(shoal::GridIndexing, "'xy', 'ij'");

namespace shoal::python {
namespace {

using namespace nb::literals;
using OptionalType = std::optional<DType>;

Array filled(const Shape& shape, const Array& value, OptionalType dtype, DeviceArgument device) {
  check_device(device);
  return full(shape, value,
              dtype.value_or(is_complex(value.dtype()) ? DType::complex64 : DType::f32));
}

Array filled_like(const Array& x, const Array& value, OptionalType dtype, DeviceArgument device) {
  return filled(x.shape(), value, dtype.value_or(x.dtype()), device);
}

/// As arrays, the ends and the step say whether they are integers, even if they are NumPy's.
Array range(const Array& first, const std::optional<Array>& second, const Array& step,
            OptionalType dtype, DeviceArgument device) {
  check_device(device);
  const Array start = second ? first : 0;
  const Array stop = second.value_or(first);
  if (is_inexact(start.dtype()) || is_inexact(stop.dtype()) || is_inexact(step.dtype())) {
    return arange(start.item<double>(), stop.item<double>(), step.item<double>(),
                  dtype.value_or(DType::f32));
  }
  const auto whole = [](const Array& x) { return x.item<std::int64_t>(); };
  if (start.dtype() != DType::u64 && stop.dtype() != DType::u64) {
    return arange(whole(start), whole(stop), whole(step), dtype.value_or(DType::i64));
  }
  // Counted from the start, since the ends may lie past i64.
  const auto distance =
      static_cast<std::int64_t>(stop.item<std::uint64_t>() - start.item<std::uint64_t>());
  return astype(arange(0, distance, whole(step), DType::u64) + astype(start, DType::u64),
                dtype.value_or(DType::u64));
}

Array spaced(const Array& first, const Array& last, std::int64_t count, bool endpoint,
             OptionalType given, DeviceArgument device) {
  check_device(device);
  const auto number = [](const Array& x) {
    if (x.ndim() > 0) fail("linspace: each end must be one number, not {}", to_string(x.shape()));
    const auto part = [](const Array& each) { return astype(each, DType::f64).item<double>(); };
    return is_complex(x.dtype()) ? std::complex(part(real(x)), part(imag(x))) : x.item<double>();
  };
  const std::complex<double> start = number(first);
  const std::complex<double> stop = number(last);
  const bool is_real = !is_complex(first.dtype()) && !is_complex(last.dtype());
  const DType dtype = given.value_or(is_real ? DType::f32 : DType::complex64);
  if (is_real && !is_complex(dtype))
    return linspace(start.real(), stop.real(), count, dtype, endpoint);
  const auto part = [&](double from, double to) {
    return linspace(from, to, count, real_type(dtype), endpoint);
  };
  return astype(complex(part(start.real(), stop.real()), part(start.imag(), stop.imag())), dtype);
}

Array identity(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k,
               OptionalType dtype, DeviceArgument device) {
  check_device(device);
  return eye(rows, columns, k, dtype.value_or(DType::f32));
}

nb::tuple grids(const nb::args& vectors, GridIndexing indexing) {
  return of_each(vectors, [=](const Arrays& arrays) { return meshgrid(arrays, indexing); });
}

}  // namespace

void bind_creation(nb::module_& module) {
  const auto dtype = "dtype"_a = nb::none();
  const auto device = "device"_a = nb::none();
  module.def("full", filled, "shape"_a, "fill_value"_a, dtype, nb::kw_only(), device, working);
  module.def("full_like", filled_like, "x"_a, "fill_value"_a, dtype, nb::kw_only(), device,
             working);
  for (const auto& [name, value] : {std::pair("zeros", 0), {"ones", 1}, {"empty", 0}}) {
    const auto of_shape = [value = value](const Shape& shape, OptionalType type,
                                          DeviceArgument on) {
      return filled(shape, value, type, on);
    };
    const auto like = [value = value](const Array& x, OptionalType type, DeviceArgument on) {
      return filled_like(x, value, type, on);
    };
    module.def(name, of_shape, "shape"_a, dtype, nb::kw_only(), device, working);
    module.def((name + std::string("_like")).c_str(), like, "x"_a, dtype, nb::kw_only(), device,
               working);
  }
  module.def("arange", range, "start"_a, "stop"_a = nb::none(), "step"_a = nb::int_(1), dtype,
             nb::kw_only(), device, working);
  module.def("linspace", spaced, "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true,
             nb::kw_only(), dtype, device, working);
  module.def("eye", identity, "N"_a, "M"_a = nb::none(), "k"_a = 0, dtype, nb::kw_only(), device,
             working);
  for (const auto& [name, function] :
       {std::pair("diag", &diag), {"tril", &tril}, {"triu", &triu}}) {
    module.def(name, function, "x"_a, "k"_a = 0, working);
  }
  module.def("meshgrid", grids, "arrays"_a, "indexing"_a = GridIndexing::xy,
             nb::sig("def meshgrid(*arrays: numpy.typing.ArrayLike, indexing: typing.Literal['xy', "
                     "'ij'] = 'xy') -> tuple[shoal._core.Array, ...]"));
}

}  // namespace shoal::python
