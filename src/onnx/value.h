#pragma once

#include <shoal/array.h>

#include <memory>
#include <variant>
#include <vector>

namespace shoal::onnx {

/// What flows along a graph's edge: an array, a sequence of arrays, or nothing yet.
class Value {
 public:
  using Sequence = std::vector<Array>;

  Value() = default;
  Value(Array array) : held_(std::move(array)) {}  // NOLINT(google-explicit-constructor)
  static Value of_sequence(Sequence items);

  explicit operator bool() const { return held_.index() != 0; }
  /// Null unless it is an array.
  [[nodiscard]] const Array* find_array() const { return std::get_if<Array>(&held_); }
  [[nodiscard]] const Array& array() const;
  [[nodiscard]] const Sequence& sequence() const;

 private:
  std::variant<std::monostate, Array, std::shared_ptr<const Sequence>> held_;
};

}  // namespace shoal::onnx
