#pragma once

// The messages of onnx.proto that inference needs. Every view points into the file's bytes.

#include <shoal/array.h>
#include <shoal/onnx.h>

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
};

struct AttributeProto {
  std::string_view name;
  AttributeType type = AttributeType::other;
  float real = 0;
  std::int64_t integer = 0;
  std::string_view text;
  std::vector<float> reals;
  std::vector<std::int64_t> integers;
  std::vector<std::string_view> texts;
  std::unique_ptr<TensorProto> tensor;
  std::unique_ptr<GraphProto> graph;
};

struct NodeProto {
  std::string_view name;
  std::string_view op_type;
  std::string_view domain;               ///< empty for ONNX's own
  std::vector<std::string_view> inputs;  ///< an omitted one has no name
  std::vector<std::string_view> outputs;
  std::vector<AttributeProto> attributes;
  std::vector<std::string_view> captures;  ///< what its subgraphs read from enclosing graphs
};

struct ValueInfoProto {
  std::string_view name;
  bool has_type = false;
  bool is_tensor = false;
  std::int64_t elem_type = 0;
  std::optional<std::vector<Dim>> dims;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs;
  std::vector<ValueInfoProto> outputs;
};

struct ModelProto {
  GraphProto graph;
  std::int64_t opset = 0;  ///< of ONNX's own operators; 0 if it imports none
  std::map<std::string, std::string> metadata;
};

/// Throws `Error` for bytes that are cut off, nested too deeply or not a model.
ModelProto parse_model(std::string_view bytes);

}  // namespace shoal::onnx
