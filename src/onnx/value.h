#pragma once

#include <shoal/onnx.h>

#include <memory>
#include <span>
#include <variant>

#include "onnx/proto/element_type.h"

namespace shoal::onnx {

/// What flows along a graph's edge: an array, a sequence of arrays, an empty optional, or nothing
/// yet. An optional that has an element is just that element.
class Value {
 public:
  Value() = default;
  Value(Array array) : held_(std::move(array)) {}  // NOLINT(google-explicit-constructor)
  Value(Array array, const ElementType& type) : held_(std::move(array)), type_(&type) {}
  static Value of_sequence(Sequence items, const ElementType* type = nullptr);
  static Value empty_optional();

  explicit operator bool() const { return held_.index() != 0; }
  [[nodiscard]] bool is_empty_optional() const { return std::holds_alternative<Empty>(held_); }
  [[nodiscard]] bool is_sequence() const { return std::holds_alternative<Items>(held_); }
  /// Null unless it is an array.
  [[nodiscard]] const Array* find_array() const { return std::get_if<Array>(&held_); }
  [[nodiscard]] const Array& array() const;
  /// Valid until the next call of `appended`.
  [[nodiscard]] std::span<const Array> sequence() const;
  /// This sequence with one more array. A loop that appends in each round copies nothing.
  [[nodiscard]] Value appended(const Value& item) const;

  /// The elements' type in the model, which may be narrower than the arrays'. Null if the kernel
  /// that made the value left that to `Step::run`.
  [[nodiscard]] const ElementType* stated_type() const { return type_; }
  /// The stated type, or else the array's own.
  [[nodiscard]] const ElementType& type() const;

 private:
  struct Empty {};
  /// The start of a list, which longer sequences may share.
  struct Items {
    std::shared_ptr<Sequence> list;
    std::size_t count;
  };

  std::variant<std::monostate, Array, Items, Empty> held_;
  const ElementType* type_ = nullptr;
};

}  // namespace shoal::onnx
