#include "onnx/shape_memo.h"

#include <algorithm>

#include "graph/compiled.h"
#include "graph/evaluate.h"
#include "onnx/key.h"
#include "onnx/proto/proto.h"

namespace shoal::onnx {
namespace {

/// Anything larger is let go as soon as the model has read it.
constexpr std::int64_t most_kept_elements = 1 << 14;

/// A short list is known by its values, and any other constant by its address.
void append_constant(std::string& key, const Array& array) {
  const detail::Node& node = detail::Node::of(array);
  const bool is_short =
      node.size > 0 && node.size <= 2 * std::int64_t{max_rank} && !node.number && !node.weak;
  const Tensor tensor = is_short ? tensor_of(array) : Tensor();
  if (!tensor.storage || !tensor.layout.is_dense() || !tensor.storage->is_on_host()) {
    append_bytes(key, 'a', reinterpret_cast<std::uintptr_t>(&node));
    return;
  }
  append_bytes(key, 'v', node.dtype);
  append_list(key, node.shape);
  append_list(key, std::span(tensor.storage->host() + tensor.layout.offset * size_of(node.dtype),
                             tensor.layout.bytes()));
}

}  // namespace

std::string memo_signature(const NodeProto& node) {
  constexpr auto operators = std::to_array<std::string_view>(
      {"Add", "Cast", "Concat", "ConstantOfShape", "Div", "Equal", "Expand", "Gather", "Mul", "Pad",
       "Range", "Reshape", "Shape", "Slice", "Squeeze", "Sub", "Transpose", "Unsqueeze", "Where"});
  if (!node.domain.empty() || node.outputs.size() != 1 ||
      std::ranges::count(operators, node.op_type) == 0) {
    return {};
  }
  std::string text(node.op_type);
  append_bytes(text, ' ', static_cast<std::int32_t>(node.opset),
               static_cast<char>(node.attributes.size()));
  for (const AttributeProto& attribute : node.attributes) {
    append_list(text, attribute.name);
    append_bytes(text, attribute.integer, attribute.real);
    append_list(text, attribute.text);
    append_list(text, attribute.integers);
    if (!attribute.tensor) continue;
    const TensorProto& tensor = *attribute.tensor;
    if (tensor.external || tensor.runs.size() != 1) return {};
    append_bytes(text, tensor.data_type, tensor.varints);
    append_list(text, tensor.runs[0]);
  }
  return text;
}

bool ShapeMemo::make_key(const std::string& signature, const Inputs& inputs) {
  const bool reads_values = !signature.starts_with("Shape ");
  key_ = signature;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Value* const input = inputs.find_value(index);
    if (input == nullptr) {
      key_ += 'o';
      continue;
    }
    const Array* const array = input->find_array();
    if (array == nullptr) return false;
    if (!reads_values) {
      append_list(key_, array->shape());
    } else if (is_constant(*array) && array->size() <= most_kept_elements) {
      append_constant(key_, *array);
    } else {
      return false;
    }
    append_bytes(key_, reinterpret_cast<std::uintptr_t>(input->stated_type()));
  }
  return true;
}

void ShapeMemo::keep(const Inputs& inputs, const Value& result) {
  if (!is_constant(result.array()) || result.array().size() > most_kept_elements) return;
  results_.emplace(key_, result);
  if (key_.starts_with("Shape ")) return;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (const Value* const input = inputs.find_value(index)) held_.push_back(*input);
  }
}

}  // namespace shoal::onnx
