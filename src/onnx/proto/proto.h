#pragma once

// The messages of onnx.proto that inference needs. Every view points into the file's bytes.

#include <shoal/array.h>
#include <shoal/onnx.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace shoal::onnx {

struct TensorProto {
  std::string_view name;
  Shape dims;
  std::int64_t data_type = 0;
  std::vector<std::string_view> runs;  ///< the encoded elements, in order
  bool varints = false;                ///< else each element has its type's width
  bool external = false;
  std::map<std::string_view, std::string_view> external_data;
  /// If it is sparse, it has only these, a name and `dims`: the values, then their indices.
  std::vector<TensorProto> sparse_parts;
};

struct GraphProto;

enum class AttributeType : std::uint8_t {
  other = 0,
  real = 1,
  integer = 2,
  text = 3,
  tensor = 4,
  graph = 5,
  reals = 6,
  integers = 7,
  texts = 8,
  sparse_tensor = 11,
};

struct AttributeProto {
  std::string_view name;
  std::string_view reference;  ///< the attribute of the enclosing function that it stands for
  AttributeType type = AttributeType::other;
  float real = 0;
  std::int64_t integer = 0;
  std::string_view text;
  std::vector<float> reals;
  std::vector<std::int64_t> integers;
  std::vector<std::string_view> texts;
  std::shared_ptr<const TensorProto> tensor;
  std::shared_ptr<const GraphProto> graph;
};

struct NodeProto {
  std::string_view name;
  std::string_view op_type;
  std::string_view domain;  ///< empty for ONNX's own
  std::string_view overload;
  std::int64_t opset = 0;  ///< that of the function that it came from; 0 for the model's
  std::vector<std::string_view> inputs;  ///< an omitted one has no name
  std::vector<std::string_view> outputs;
  std::vector<AttributeProto> attributes;
  std::vector<std::string_view> captures;  ///< what its subgraphs read from enclosing graphs
};

struct ValueInfoProto {
  std::string_view name;
  bool has_type = false;
  bool is_optional = false;
  bool is_sequence = false;
  bool is_tensor = false;  ///< or an optional or a sequence of tensors
  std::int64_t elem_type = 0;
  std::optional<std::vector<Dim>> dims;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct FunctionProto {
  std::string_view name;
  std::string_view domain;
  std::string_view overload;
  std::int64_t opset = 0;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<AttributeProto> defaults;
  std::vector<NodeProto> nodes;
};

struct ModelProto {
  GraphProto graph;
  std::vector<FunctionProto> functions;
  std::deque<std::string> made_names;  ///< those of inlined functions' values
  std::int64_t opset = 0;              ///< of ONNX's own operators; 0 if it imports none
  std::map<std::string, std::string> metadata;
};

/// Sets `node.captures` from its subgraphs.
void find_captures(NodeProto& node);

/// Throws `Error` for bytes that are cut off, nested too deeply or not a model.
ModelProto parse_model(std::string_view bytes);

}  // namespace shoal::onnx
