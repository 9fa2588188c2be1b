#include "onnx/value.h"

#include "base/error.h"

namespace shoal::onnx {

Value Value::of_sequence(Sequence items, const ElementType* type) {
  Value value;
  const std::size_t count = items.size();
  value.held_ = Items{std::make_shared<Sequence>(std::move(items)), count};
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

std::span<const Array> Value::sequence() const {
  if (!is_sequence()) {
    fail("needs a sequence, not {}", is_empty_optional() ? "an empty optional" : "a tensor");
  }
  const auto& [list, count] = std::get<Items>(held_);
  return std::span(*list).first(count);
}

Value Value::appended(const Value& item) const {
  const std::span<const Array> items = sequence();
  const bool ends_its_list = items.size() == std::get<Items>(held_).list->size();
  Value longer = ends_its_list ? *this : of_sequence({items.begin(), items.end()});
  auto& [list, count] = std::get<Items>(longer.held_);
  list->push_back(item.array());
  ++count;
  longer.type_ = item.type_;
  return longer;
}

const ElementType& Value::type() const {
  return type_ != nullptr ? *type_ : element_type(array().dtype());
}

}  // namespace shoal::onnx
