#include "onnx/proto/proto.h"

#include <protozero/pbf_reader.hpp>

#include <cstring>
#include <set>
#include <unordered_set>

#include "base/error.h"

namespace shoal::onnx {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

constexpr int max_graph_depth = 32;

// A field's number with its encoding. One that arrives in another encoding is skipped, as protobuf
// itself would do.
constexpr std::uint32_t varint(int field) { return tag_and_type(field, pbf_wire_type::varint); }
constexpr std::uint32_t fixed32(int field) { return tag_and_type(field, pbf_wire_type::fixed32); }
constexpr std::uint32_t fixed64(int field) { return tag_and_type(field, pbf_wire_type::fixed64); }
constexpr std::uint32_t sized(int field) {
  return tag_and_type(field, pbf_wire_type::length_delimited);
}

std::string_view read_bytes(pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

/// The encoded elements of a repeated field, whether they are packed or come one at a time.
std::string_view read_run(pbf_reader& reader) {
  if (reader.wire_type() == pbf_wire_type::length_delimited) return read_bytes(reader);
  const char* start = reader.data().data();
  const std::size_t before = reader.length();
  reader.skip();
  return {start, before - reader.length()};
}

void append_integers(pbf_reader& reader, std::vector<std::int64_t>& values) {
  const std::string_view run = read_run(reader);
  const char* end = run.data() + run.size();
  for (const char* next = run.data(); next != end;) {
    values.push_back(static_cast<std::int64_t>(protozero::decode_varint(&next, end)));
  }
}

void append_reals(pbf_reader& reader, std::vector<float>& values) {
  for (auto run = read_run(reader); !run.empty(); run.remove_prefix(sizeof(float))) {
    if (run.size() < sizeof(float)) throw protozero::invalid_length_exception();
    std::memcpy(&values.emplace_back(), run.data(), sizeof(float));
  }
}

std::pair<std::string_view, std::string_view> parse_entry(pbf_reader reader) {
  std::pair<std::string_view, std::string_view> entry;
  while (reader.next()) {
    if (reader.tag_and_type() == sized(1)) {
      entry.first = read_bytes(reader);
    } else if (reader.tag_and_type() == sized(2)) {
      entry.second = read_bytes(reader);
    } else {
      reader.skip();
    }
  }
  return entry;
}

TensorProto parse_tensor(pbf_reader reader) {
  TensorProto tensor;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case varint(1):
      case sized(1):
        append_integers(reader, tensor.dims);
        break;
      case varint(2):
        tensor.data_type = reader.get_int64();
        break;
      case sized(3):
        unsupported("tensors stored in segments are not supported");
      case varint(5):  // int32_data
      case sized(5):
      case varint(7):  // int64_data
      case sized(7):
      case varint(11):  // uint64_data
      case sized(11):
        tensor.varints = true;
        [[fallthrough]];
      case fixed32(4):  // float_data
      case sized(4):
      case fixed64(10):  // double_data
      case sized(10):
      case sized(9):  // raw_data
        tensor.runs.push_back(read_run(reader));
        break;
      case sized(8):
        tensor.name = read_bytes(reader);
        break;
      case sized(13):
        tensor.external_data.insert(parse_entry(reader.get_message()));
        break;
      case varint(14):
        tensor.external = reader.get_int64() == 1;
        break;
      default:
        reader.skip();
    }
  }
  return tensor;
}

TensorProto parse_sparse_tensor(pbf_reader reader) {
  TensorProto tensor;
  tensor.sparse_parts.resize(2);
  while (reader.next()) {
    if (const auto field = reader.tag_and_type(); field == sized(1) || field == sized(2)) {
      tensor.sparse_parts[field == sized(1) ? 0 : 1] = parse_tensor(reader.get_message());
    } else if (field == varint(3) || field == sized(3)) {
      append_integers(reader, tensor.dims);
    } else {
      reader.skip();
    }
  }
  tensor.name = tensor.sparse_parts[0].name;
  return tensor;
}

Dim parse_dim(pbf_reader reader) {
  Dim dim;
  while (reader.next()) {
    if (reader.tag_and_type() == varint(1)) {
      // Some exporters write -1 for a free axis.
      if (const std::int64_t length = reader.get_int64(); length >= 0) dim.length = length;
    } else if (reader.tag_and_type() == sized(2)) {
      dim.name = read_bytes(reader);
    } else {
      reader.skip();
    }
  }
  return dim;
}

void parse_tensor_type(pbf_reader reader, ValueInfoProto& info) {
  info.is_tensor = true;
  while (reader.next()) {
    if (reader.tag_and_type() == varint(1)) {
      info.elem_type = reader.get_int64();
    } else if (reader.tag_and_type() == sized(2)) {
      std::vector<Dim>& dims = info.dims.emplace();
      for (pbf_reader shape = reader.get_message();
           shape.next(1, pbf_wire_type::length_delimited);) {
        dims.push_back(parse_dim(shape.get_message()));
      }
    } else {
      reader.skip();
    }
  }
}

/// If `type` is a container in this field, replaces it by the type of its elements.
bool unwrap_type(pbf_reader& type, int field) {
  pbf_reader search = type;
  if (!search.next(field, pbf_wire_type::length_delimited)) return false;
  pbf_reader container = search.get_message();
  type =
      container.next(1, pbf_wire_type::length_delimited) ? container.get_message() : pbf_reader();
  return true;
}

ValueInfoProto parse_value_info(pbf_reader reader) {
  ValueInfoProto info;
  while (reader.next()) {
    if (reader.tag_and_type() == sized(1)) {
      info.name = read_bytes(reader);
    } else if (reader.tag_and_type() == sized(2)) {
      pbf_reader type = reader.get_message();
      info.has_type = type.length() > 0;
      info.is_optional = unwrap_type(type, 9);
      info.is_sequence = unwrap_type(type, 4);
      if (type.next(1, pbf_wire_type::length_delimited)) {
        parse_tensor_type(type.get_message(), info);
      }
    } else {
      reader.skip();
    }
  }
  return info;
}

GraphProto parse_graph(pbf_reader reader, int depth);

AttributeProto parse_attribute(pbf_reader reader, int depth) {
  AttributeProto attribute;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case sized(1):
        attribute.name = read_bytes(reader);
        break;
      case fixed32(2):
        attribute.real = reader.get_float();
        break;
      case varint(3):
        attribute.integer = reader.get_int64();
        break;
      case sized(4):
        attribute.text = read_bytes(reader);
        break;
      case sized(5):
        attribute.tensor = std::make_shared<TensorProto>(parse_tensor(reader.get_message()));
        break;
      case sized(6):
        attribute.graph =
            std::make_shared<GraphProto>(parse_graph(reader.get_message(), depth + 1));
        break;
      case fixed32(7):
      case sized(7):
        append_reals(reader, attribute.reals);
        break;
      case varint(8):
      case sized(8):
        append_integers(reader, attribute.integers);
        break;
      case sized(9):
        attribute.texts.push_back(read_bytes(reader));
        break;
      case varint(20):
        if (const std::uint64_t type = reader.get_uint64();
            type <= static_cast<std::uint64_t>(AttributeType::sparse_tensor)) {
          attribute.type = static_cast<AttributeType>(type);
        }
        break;
      case sized(21):
        attribute.reference = read_bytes(reader);
        break;
      case sized(22):
        attribute.tensor = std::make_shared<TensorProto>(parse_sparse_tensor(reader.get_message()));
        break;
      default:
        reader.skip();
    }
  }
  return attribute;
}

/// Adds the names that `graph` reads and does not define.
void add_captures(const GraphProto& graph, std::set<std::string_view>& captures) {
  std::unordered_set<std::string_view> defined = {""};
  for (const ValueInfoProto& input : graph.inputs) defined.insert(input.name);
  for (const TensorProto& tensor : graph.initializers) defined.insert(tensor.name);
  for (const NodeProto& node : graph.nodes)
    defined.insert(node.outputs.begin(), node.outputs.end());

  const auto read = [&](std::string_view name) {
    if (!defined.contains(name)) captures.insert(name);
  };
  for (const NodeProto& node : graph.nodes) {
    for (const std::string_view name : node.inputs) read(name);
    for (const std::string_view name : node.captures) read(name);
  }
  for (const ValueInfoProto& output : graph.outputs) read(output.name);
}

std::string_view read_domain(pbf_reader& reader) {
  const std::string_view domain = read_bytes(reader);
  return domain == "ai.onnx" ? std::string_view() : domain;
}

NodeProto parse_node(pbf_reader reader, int depth) {
  NodeProto node;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case sized(1):
        node.inputs.push_back(read_bytes(reader));
        break;
      case sized(2):
        node.outputs.push_back(read_bytes(reader));
        break;
      case sized(3):
        node.name = read_bytes(reader);
        break;
      case sized(4):
        node.op_type = read_bytes(reader);
        break;
      case sized(5):
        node.attributes.push_back(parse_attribute(reader.get_message(), depth));
        break;
      case sized(7):
        node.domain = read_domain(reader);
        break;
      case sized(8):
        node.overload = read_bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  if (node.op_type.empty()) fail("a node names no operator");
  find_captures(node);
  return node;
}

GraphProto parse_graph(pbf_reader reader, int depth) {
  if (depth > max_graph_depth) fail("graphs are nested more than {} deep", max_graph_depth);
  GraphProto graph;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case sized(1):
        graph.nodes.push_back(parse_node(reader.get_message(), depth));
        break;
      case sized(5):
        graph.initializers.push_back(parse_tensor(reader.get_message()));
        break;
      case sized(11):
        graph.inputs.push_back(parse_value_info(reader.get_message()));
        break;
      case sized(12):
        graph.outputs.push_back(parse_value_info(reader.get_message()));
        break;
      case sized(15):
        graph.initializers.push_back(parse_sparse_tensor(reader.get_message()));
        break;
      default:
        reader.skip();
    }
  }
  return graph;
}

void parse_opset(pbf_reader reader, std::int64_t& opset) {
  std::string_view domain;
  std::int64_t version = 0;
  while (reader.next()) {
    if (reader.tag_and_type() == sized(1)) {
      domain = read_domain(reader);
    } else if (reader.tag_and_type() == varint(2)) {
      version = reader.get_int64();
    } else {
      reader.skip();
    }
  }
  if (domain.empty()) opset = version;
}

FunctionProto parse_function(pbf_reader reader) {
  FunctionProto function;
  while (reader.next()) {
    switch (reader.tag_and_type()) {
      case sized(1):
        function.name = read_bytes(reader);
        break;
      case sized(4):
        function.inputs.push_back(read_bytes(reader));
        break;
      case sized(5):
        function.outputs.push_back(read_bytes(reader));
        break;
      case sized(7):
        function.nodes.push_back(parse_node(reader.get_message(), 0));
        break;
      case sized(9):
        parse_opset(reader.get_message(), function.opset);
        break;
      case sized(10):
        function.domain = read_domain(reader);
        break;
      case sized(11):
        function.defaults.push_back(parse_attribute(reader.get_message(), 0));
        break;
      case sized(13):
        function.overload = read_bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  return function;
}

}  // namespace

void find_captures(NodeProto& node) {
  std::set<std::string_view> captures;
  for (const AttributeProto& attribute : node.attributes) {
    if (attribute.graph) add_captures(*attribute.graph, captures);
  }
  node.captures.assign(captures.begin(), captures.end());
}

ModelProto parse_model(std::string_view bytes) try {
  ModelProto model;
  bool has_graph = false;
  bool has_opsets = false;
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    switch (reader.tag_and_type()) {
      case sized(7):
        model.graph = parse_graph(reader.get_message(), 0);
        has_graph = true;
        break;
      case sized(8):
        parse_opset(reader.get_message(), model.opset);
        has_opsets = true;
        break;
      case sized(25):
        model.functions.push_back(parse_function(reader.get_message()));
        break;
      case sized(14):
        model.metadata.emplace(parse_entry(reader.get_message()));
        break;
      default:
        reader.skip();
    }
  }
  if (!has_graph) fail("the file is cut off, or is not an ONNX model: it has no graph");
  if (!has_opsets) fail("the file is cut off, or is not an ONNX model: it names no opset");
  return model;
} catch (const protozero::end_of_buffer_exception&) {
  fail("the file is cut off, or is not an ONNX model: a field runs past its end");
} catch (const protozero::exception&) {
  fail("the file is damaged, or is not an ONNX model: it is not valid protobuf");
}

}  // namespace shoal::onnx
