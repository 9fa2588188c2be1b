#include "onnx/value.h"

#include "core/error.h"

namespace shoal::onnx {

Value Value::of_sequence(Sequence items, const ElementType* type) {
  Value value;
  value.held_ = std::make_shared<const Sequence>(std::move(items));
  value.type_ = type;
  return value;
}

Value Value::empty_optional() {
  Value value;
  value.held_ = Empty();
  return value;
}

const Array& Value::array() const {
  if (is_empty_optional()) fail("needs a tensor, not an empty optional");
  if (find_array() == nullptr) unsupported("a sequence is not supported in place of a tensor");
  return *find_array();
}

const Sequence& Value::sequence() const {
  if (!is_sequence()) {
    fail("needs a sequence, not {}", is_empty_optional() ? "an empty optional" : "a tensor");
  }
  return *std::get<Items>(held_);
}

const ElementType& Value::type() const {
  return type_ != nullptr ? *type_ : element_type(array().dtype());
}

}  // namespace shoal::onnx
