#pragma once

// What an operator sees. A builder reads a `Node` once, at load, and returns a `Kernel`; the kernel
// turns `Inputs` into arrays each time the model is traced.

#include <shoal/array.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "onnx/value.h"

namespace shoal::onnx {

class Importer;
class Program;
struct AttributeProto;
struct NodeProto;
struct ValueInfoProto;
enum class AttributeType : std::uint8_t;

/// A value's place in its graph's table of values.
using Slot = int;
inline constexpr Slot omitted = -1;
using Values = std::vector<Value>;

class Inputs {
 public:
  Inputs(const Values& values, std::span<const Slot> slots) : values_(values), slots_(slots) {}

  [[nodiscard]] std::size_t size() const { return slots_.size(); }
  /// Null for an omitted input.
  [[nodiscard]] const Array* find(std::size_t index) const;
  const Array& operator[](std::size_t index) const;
  [[nodiscard]] std::vector<Array> from(std::size_t first) const;
  /// For the operators that take sequences too.
  [[nodiscard]] const Value& value(std::size_t index) const;
  /// Null for an omitted input.
  [[nodiscard]] const Value* find_value(std::size_t index) const;
  [[nodiscard]] Values values_from(std::size_t first) const;

 private:
  const Values& values_;
  std::span<const Slot> slots_;
};

using Outputs = Values;
using Kernel = std::function<Outputs(const Inputs&)>;

/// The first output of `kernel` on these inputs.
Array call(const Kernel& kernel, const Values& inputs);

/// A list such as `axes`, which is an attribute in older opsets and an input in newer ones.
class ListArgument {
 public:
  ListArgument(std::optional<Shape> fixed, std::size_t input)
      : fixed_(std::move(fixed)), input_(input) {}

  /// The list, if it is known at load.
  [[nodiscard]] const std::optional<Shape>& fixed() const { return fixed_; }
  [[nodiscard]] std::optional<Shape> find(const Inputs& inputs) const;
  Shape operator()(const Inputs& inputs) const;

 private:
  std::optional<Shape> fixed_;
  std::size_t input_;
};

/// Remembers which attributes were read, so that the importer can refuse the others.
class Node {
 public:
  /// Of `inputs`, only the constants have values.
  Node(const NodeProto& proto, Inputs inputs, Importer& importer);

  [[nodiscard]] std::int64_t opset() const;
  /// The declared inputs. What the node's subgraphs capture follows them in `Inputs`.
  [[nodiscard]] std::size_t input_count() const;
  [[nodiscard]] std::size_t output_count() const;
  [[nodiscard]] bool has_input(std::size_t index) const;
  [[nodiscard]] bool has_output(std::size_t index) const;
  /// Null unless the input is known at load.
  [[nodiscard]] const Array* constant_input(std::size_t index) const { return inputs_.find(index); }
  /// Whether each of these is known at load, or omitted.
  [[nodiscard]] bool are_constants(std::initializer_list<std::size_t> indices) const;

  [[nodiscard]] bool has(std::string_view name) const;
  /// Without a fallback, the attribute is required.
  std::int64_t integer(std::string_view name, std::optional<std::int64_t> fallback = {});
  double real(std::string_view name, std::optional<double> fallback = {});
  bool flag(std::string_view name, bool fallback = false);
  std::optional<Shape> integers(std::string_view name);
  std::vector<float> reals(std::string_view name);
  std::string_view text(std::string_view name);
  /// Empty if the attribute is missing.
  std::vector<std::string_view> texts(std::string_view name);
  /// A dense or a sparse one.
  Value tensor(std::string_view name);
  /// Its inputs are those that it declares, then the node's captures.
  std::shared_ptr<const Program> graph(std::string_view name);
  const std::vector<ValueInfoProto>& graph_outputs(std::string_view name);
  ListArgument list(std::string_view name, std::size_t input);

  /// A text attribute as its position among `options`, of which the first is the default.
  template <class Enum>
  Enum choice(std::string_view name, std::initializer_list<std::string_view> options) {
    return static_cast<Enum>(position(name, options));
  }

  /// Accepts an attribute that cannot affect the result.
  void allow(std::string_view name);
  void refuse_unread_attributes() const;

 private:
  const AttributeProto* find(std::string_view name, AttributeType type);
  const AttributeProto& require(std::string_view name, AttributeType type);
  std::size_t position(std::string_view name, std::initializer_list<std::string_view> options);

  const NodeProto& proto_;
  Inputs inputs_;
  Importer& importer_;
  std::vector<bool> read_;
};

}  // namespace shoal::onnx
