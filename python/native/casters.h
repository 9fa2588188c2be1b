#pragma once

// What Python may pass for the engine's types. Any file that names one includes this first.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <shoal/ops.h>
#include <shoal/precision.h>

#include <algorithm>
#include <array>
#include <span>

#include "module.h"

namespace shoal::python {

bool is_array(nb::handle value);

/// Python's numbers, and lists of them, adapt to the type that they meet. The rest goes through
/// NumPy.
Array to_array(nb::handle value);

nb::object to_numpy(DType dtype);
std::optional<DType> to_dtype(nb::handle value);

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline std::span<const std::byte> span_of(const Bytes& bytes) {
  return std::as_bytes(std::span(bytes.data(), bytes.size()));
}

/// The standard's `device` argument. Work runs where it is read, so it must be the current device.
using DeviceArgument = std::optional<std::string_view>;
void check_device(DeviceArgument device);

/// Anything that `to_array` may take, for a function that converts it itself.
class ArrayLike : public nb::object {
  NB_OBJECT_DEFAULT(ArrayLike, nb::object, "numpy.typing.ArrayLike", [](PyObject*) { return true; })
};

using Unary = Array (*)(const Array&);
using Binary = Array (*)(const Array&, const Array&);

/// The two sides of `function`. An integer past 64 bits may meet a float, or be compared. A side
/// that is no array counts as a wrong argument, so an operator lets the other side try.
std::pair<Array, Array> to_operands(Binary function, nb::handle a, nb::handle b);

/// A shape or a list of axes: a tuple, for which one integer may stand.
template <class Integer>
struct IntegersCaster : nb::detail::list_caster<std::vector<Integer>, Integer> {
  static constexpr auto Name =
      nb::detail::io_name("int | collections.abc.Sequence[int]", "tuple[int, ...]");

  bool from_python(nb::handle source, std::uint32_t flags,
                   nb::detail::cleanup_list* cleanup) noexcept {
    if (IntegersCaster::list_caster::from_python(source, flags, cleanup)) return true;
    this->value.resize(1);
    return nb::try_cast(source, this->value.front());
  }

  static nb::handle from_cpp(const std::vector<Integer>& integers, nb::rv_policy /*policy*/,
                             nb::detail::cleanup_list* /*cleanup*/) noexcept {
    nb::list list;
    for (const Integer integer : integers) list.append(integer);
    return nb::tuple(list).release();
  }
};

/// Whether `source` is one of `names`, which are in the order of the enumeration's values.
bool find_choice(nb::handle source, std::string_view names, int& position) noexcept;
nb::handle name_choice(std::string_view names, int position) noexcept;

}  // namespace shoal::python

/// Python passes `Enum` as a string: SHOAL_CHOICES(PadMode, "'constant', 'edge'").
#define SHOAL_CHOICES(Enum, names)                                            \
  template <>                                                                 \
  struct nanobind::detail::type_caster<Enum> {                                \
    NB_TYPE_CASTER(Enum, const_name("typing.Literal[" names "]"))             \
    bool from_python(handle source, std::uint32_t, cleanup_list*) noexcept {  \
      int position = 0;                                                       \
      const bool found = shoal::python::find_choice(source, names, position); \
      value = static_cast<Enum>(position);                                    \
      return found;                                                           \
    }                                                                         \
    static handle from_cpp(Enum choice, rv_policy, cleanup_list*) noexcept {  \
      return shoal::python::name_choice(names, static_cast<int>(choice));     \
    }                                                                         \
  }

SHOAL_CHOICES(shoal::PadMode, "'constant', 'edge', 'reflect', 'wrap', 'symmetric'");
SHOAL_CHOICES(shoal::Precision, "'f32', 'f16', 'auto'");

namespace nanobind::detail {

template <>
struct type_caster<shoal::Shape> : shoal::python::IntegersCaster<std::int64_t> {};
template <>
struct type_caster<shoal::Axes> : shoal::python::IntegersCaster<int> {};

template <>
struct type_caster<shoal::DType> {
  NB_TYPE_CASTER(shoal::DType, io_name("numpy.typing.DTypeLike", "numpy.dtype[typing.Any]"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const std::optional<shoal::DType> dtype = shoal::python::to_dtype(source);
    if (dtype) value = *dtype;
    return dtype.has_value();
  }

  static handle from_cpp(shoal::DType dtype, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    return shoal::python::to_numpy(dtype).release();
  }
};

/// It keeps the value that the argument had, since another thread may assign to it meanwhile.
template <>
struct type_caster<shoal::Array> : type_caster_base<shoal::Array> {
  static constexpr auto Name = io_name("numpy.typing.ArrayLike", "shoal._core.Array");

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method, google-explicit-constructor,
  // bugprone-unchecked-optional-access): nanobind calls these by type, in this order
  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* cleanup) noexcept {
    try {
      if (cleanup == nullptr && !shoal::python::is_array(source)) return false;
      held = shoal::python::to_array(source);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  template <class T>
  [[nodiscard]] bool can_cast() const noexcept {
    return true;
  }

  operator shoal::Array*() { return &*held; }
  operator shoal::Array&() { return *held; }
  operator shoal::Array&&() { return std::move(*held); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method, google-explicit-constructor,
  // bugprone-unchecked-optional-access)

  std::optional<shoal::Array> held;
};

}  // namespace nanobind::detail
