#include "onnx/import/node.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "onnx/import/importer.h"
#include "onnx/proto/proto.h"

namespace shoal::onnx {

const Value* Inputs::find_value(std::size_t index) const {
  if (index >= slots_.size() || slots_[index] == omitted) return nullptr;
  const Value& value = values_[slots_[index]];
  return value ? &value : nullptr;
}

const Array* Inputs::find(std::size_t index) const {
  const Value* value = find_value(index);
  return value != nullptr ? &value->array() : nullptr;
}

const Value& Inputs::value(std::size_t index) const {
  const Value* value = find_value(index);
  if (value == nullptr) fail("input {} is missing", index + 1);
  return *value;
}

const Array& Inputs::operator[](std::size_t index) const { return value(index).array(); }

Values Inputs::values_from(std::size_t first) const {
  Values values;
  for (std::size_t i = first; i < size(); ++i) values.push_back(value(i));
  return values;
}

std::vector<Array> Inputs::from(std::size_t first) const {
  std::vector<Array> arrays;
  for (std::size_t i = first; i < size(); ++i) arrays.push_back((*this)[i]);
  return arrays;
}

Array call(const Kernel& kernel, const Values& inputs) {
  std::vector<Slot> slots(inputs.size());
  std::iota(slots.begin(), slots.end(), 0);
  return kernel(Inputs(inputs, slots)).front().array();
}

std::optional<Shape> ListArgument::find(const Inputs& inputs) const {
  if (!fixed_ && inputs.find(input_) == nullptr) return std::nullopt;
  return (*this)(inputs);
}

Shape ListArgument::operator()(const Inputs& inputs) const {
  return fixed_ ? *fixed_ : inputs[input_].to_vector<std::int64_t>();
}

Node::Node(const NodeProto& proto, Inputs inputs, Importer& importer)
    : proto_(proto), inputs_(inputs), importer_(importer), read_(proto.attributes.size()) {}

std::int64_t Node::opset() const { return proto_.opset != 0 ? proto_.opset : importer_.opset(); }
std::size_t Node::input_count() const { return proto_.inputs.size(); }
std::size_t Node::output_count() const { return proto_.outputs.size(); }

bool Node::has_input(std::size_t index) const {
  return index < input_count() && !proto_.inputs[index].empty();
}

bool Node::has_output(std::size_t index) const {
  return index < output_count() && !proto_.outputs[index].empty();
}

bool Node::are_constants(std::initializer_list<std::size_t> indices) const {
  return std::ranges::all_of(
      indices, [&](std::size_t index) { return !has_input(index) || constant_input(index); });
}

bool Node::has(std::string_view name) const {
  return std::ranges::count(proto_.attributes, name, &AttributeProto::name) > 0;
}

const AttributeProto* Node::find(std::string_view name, AttributeType type) {
  const auto found = std::ranges::find(proto_.attributes, name, &AttributeProto::name);
  if (found == proto_.attributes.end()) return nullptr;
  if (found->type != type || (type == AttributeType::tensor && !found->tensor) ||
      (type == AttributeType::graph && !found->graph)) {
    fail("attribute '{}' has the wrong type", name);
  }
  read_[found - proto_.attributes.begin()] = true;
  return &*found;
}

const AttributeProto& Node::require(std::string_view name, AttributeType type) {
  const AttributeProto* attribute = find(name, type);
  if (attribute == nullptr) fail("attribute '{}' is missing", name);
  return *attribute;
}

std::int64_t Node::integer(std::string_view name, std::optional<std::int64_t> fallback) {
  return fallback && !has(name) ? *fallback : require(name, AttributeType::integer).integer;
}

double Node::real(std::string_view name, std::optional<double> fallback) {
  return fallback && !has(name) ? *fallback : require(name, AttributeType::real).real;
}

bool Node::flag(std::string_view name, bool fallback) {
  return integer(name, fallback ? 1 : 0) != 0;
}

std::optional<Shape> Node::integers(std::string_view name) {
  const AttributeProto* attribute = find(name, AttributeType::integers);
  if (attribute == nullptr) return std::nullopt;
  return attribute->integers;
}

std::vector<float> Node::reals(std::string_view name) {
  return require(name, AttributeType::reals).reals;
}

std::string_view Node::text(std::string_view name) {
  return require(name, AttributeType::text).text;
}

std::vector<std::string_view> Node::texts(std::string_view name) {
  const AttributeProto* attribute = find(name, AttributeType::texts);
  return attribute != nullptr ? attribute->texts : std::vector<std::string_view>();
}

Value Node::tensor(std::string_view name) {
  const auto found = std::ranges::find(proto_.attributes, name, &AttributeProto::name);
  const bool sparse = has(name) && found->type == AttributeType::sparse_tensor && found->tensor;
  return importer_.weights().load(
      *require(name, sparse ? AttributeType::sparse_tensor : AttributeType::tensor).tensor);
}

std::shared_ptr<const Program> Node::graph(std::string_view name) {
  std::vector<Capture> captures;
  for (const std::string_view captured : proto_.captures) {
    const Value* known = inputs_.find_value(input_count() + captures.size());
    captures.push_back({captured, known != nullptr ? *known : Value()});
  }
  return std::make_shared<const Program>(
      importer_.import(*require(name, AttributeType::graph).graph, captures));
}

const std::vector<ValueInfoProto>& Node::graph_outputs(std::string_view name) {
  return require(name, AttributeType::graph).graph->outputs;
}

ListArgument Node::list(std::string_view name, std::size_t input) {
  std::optional<Shape> fixed = integers(name);
  if (fixed && has_input(input)) fail("'{}' is both an attribute and an input", name);
  if (const Array* known = constant_input(input)) fixed = known->to_vector<std::int64_t>();
  return {std::move(fixed), input};
}

std::size_t Node::position(std::string_view name, std::initializer_list<std::string_view> options) {
  const AttributeProto* attribute = find(name, AttributeType::text);
  if (attribute == nullptr) return 0;
  const auto* found = std::ranges::find(options, attribute->text);
  if (found == options.end()) unsupported("{} '{}' is not supported", name, attribute->text);
  return found - options.begin();
}

void Node::allow(std::string_view name) {
  for (std::size_t i = 0; i < read_.size(); ++i) {
    if (proto_.attributes[i].name == name) read_[i] = true;
  }
}

void Node::refuse_unread_attributes() const {
  for (std::size_t i = 0; i < read_.size(); ++i) {
    if (!read_[i]) unsupported("attribute '{}' is not supported", proto_.attributes[i].name);
  }
}

}  // namespace shoal::onnx
