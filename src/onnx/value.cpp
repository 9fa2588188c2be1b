#include "onnx/value.h"

#include "core/error.h"

namespace shoal::onnx {

Value Value::of_sequence(Sequence items) {
  Value value;
  value.held_ = std::make_shared<const Sequence>(std::move(items));
  return value;
}

const Array& Value::array() const {
  if (find_array() == nullptr) unsupported("a sequence is not supported in place of a tensor");
  return *find_array();
}

const Value::Sequence& Value::sequence() const {
  const auto* items = std::get_if<std::shared_ptr<const Sequence>>(&held_);
  if (items == nullptr) fail("needs a sequence, not a tensor");
  return **items;
}

}  // namespace shoal::onnx
