#pragma once

#include <shoal/dtype.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal {

using Shape = std::vector<std::int64_t>;

namespace detail {
struct Node;
}

/// An immutable array of up to 8 dimensions. Copies share their data.
///
/// Functions of arrays check their arguments and record what to do. Reading a value, or `eval`,
/// runs what is pending on the current device. Threads may share arrays.
class Array {
 public:
  /// A number. As in NumPy, it takes the type of the array that it is combined with. On its own it
  /// is f32, i64 or bool. One that only u64 holds is always u64.
  template <class T>
    requires std::is_arithmetic_v<T>
  Array(T value)  // NOLINT(google-explicit-constructor): `x * 2` should read as in NumPy
      : Array(number(static_cast<Widest<T>>(value))) {}

  /// Copies row-major values.
  template <class T>
  Array(const std::vector<T>& values, Shape shape)
      : Array(from_bytes(std::as_bytes(std::span(values)), std::move(shape), dtype_of<T>())) {}

  /// Copies row-major values in the machine's byte order.
  static Array from_bytes(std::span<const std::byte> bytes, Shape shape, DType dtype);

  /// Uses row-major values in place. They must be aligned for their type, and stay unchanged while
  /// Shoal holds `data`.
  static Array wrap(std::shared_ptr<const void> data, Shape shape, DType dtype);

  [[nodiscard]] DType dtype() const;
  [[nodiscard]] const Shape& shape() const;
  /// The length of one axis; a negative axis counts from the end.
  [[nodiscard]] std::int64_t shape(int axis) const;
  [[nodiscard]] int ndim() const;
  [[nodiscard]] std::int64_t size() const;

  /// The values in row-major order, on the host. The view lasts as long as this array.
  [[nodiscard]] std::span<const std::byte> bytes() const;

  /// `bytes()` as elements. `T` must be the array's type.
  template <class T>
  [[nodiscard]] std::span<const T> values() const {
    return {static_cast<const T*>(typed_data(dtype_of<T>())), static_cast<std::size_t>(size())};
  }

  /// A copy of the values, converted to `T`.
  template <class T>
  [[nodiscard]] std::vector<T> to_vector() const {
    const Array converted = converted_to(dtype_of<T>());
    const std::span<const T> elements = converted.values<T>();
    return {elements.begin(), elements.end()};
  }

  /// The only value, converted to `T`.
  template <class T>
  [[nodiscard]] T item() const {
    require_one_element();
    return to_vector<T>().front();
  }

 private:
  friend struct detail::Node;

  template <class T>
  using WidestInteger =
      std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, std::uint64_t, std::int64_t>;
  template <class T>
  using Widest =
      std::conditional_t<std::is_same_v<T, bool>, bool,
                         std::conditional_t<std::is_integral_v<T>, WidestInteger<T>, double>>;

  explicit Array(std::shared_ptr<detail::Node> node) : node_(std::move(node)) {}
  static Array number(bool value);
  static Array number(std::int64_t value);
  static Array number(std::uint64_t value);
  static Array number(double value);
  [[nodiscard]] const void* typed_data(DType expected) const;
  [[nodiscard]] Array converted_to(DType dtype) const;
  void require_one_element() const;

  std::shared_ptr<detail::Node> node_;
};

/// Queues the pending work of `arrays` on the current device, as one plan. The results stay on
/// that device, which may still be working when this returns.
void eval(const std::vector<Array>& arrays);

}  // namespace shoal
#pragma GCC visibility pop
