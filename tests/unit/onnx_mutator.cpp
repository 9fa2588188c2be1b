#include "onnx_mutator.h"

#include <shoal/ops.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <protozero/pbf_reader.hpp>

#include "onnx/proto/element_type.h"
#include "onnx_bytes.h"

namespace shoal::test {
namespace {

using Wire = protozero::pbf_wire_type;

enum class Kind : std::uint8_t { plain, model, opset, function, graph, node, attribute, tensor };

/// The message that a field of onnx.proto holds.
Kind kind_of(Kind parent, int tag) {
  static const std::map<std::pair<Kind, int>, Kind> kinds = {
      {{Kind::model, 7}, Kind::graph},     {{Kind::model, 8}, Kind::opset},
      {{Kind::model, 25}, Kind::function}, {{Kind::function, 7}, Kind::node},
      {{Kind::graph, 1}, Kind::node},      {{Kind::graph, 5}, Kind::tensor},
      {{Kind::node, 5}, Kind::attribute},  {{Kind::attribute, 5}, Kind::tensor},
      {{Kind::attribute, 6}, Kind::graph}};
  const auto found = kinds.find({parent, tag});
  return found == kinds.end() ? Kind::plain : found->second;
}

/// One field of a message. Unless it is plain, it is a message itself.
struct Field {
  int tag = 0;
  Wire wire = Wire::length_delimited;
  Kind kind = Kind::plain;
  std::int64_t integer = 0;
  std::string bytes = {};
  std::vector<Field> fields = {};

  /// Adds the field if it is missing.
  Field& operator[](int wanted) {
    const auto found = std::ranges::find(fields, wanted, &Field::tag);
    return found != fields.end() ? *found : fields.emplace_back(Field{wanted});
  }
};

Field parse(Kind kind, const std::string& bytes, int tag = 0) {
  Field message{.tag = tag, .kind = kind};
  for (protozero::pbf_reader reader(bytes); reader.next();) {
    Field field{static_cast<int>(reader.tag()), reader.wire_type()};
    if (field.wire == Wire::varint) {
      field.integer = reader.get_int64();
    } else if (field.wire == Wire::fixed32) {
      field.integer = reader.get_fixed32();
    } else if (field.wire == Wire::fixed64) {
      field.integer = reader.get_sfixed64();
    } else if (const Kind inner = kind_of(kind, field.tag); inner != Kind::plain) {
      field = parse(inner, reader.get_string(), field.tag);
    } else {
      field.bytes = reader.get_string();
    }
    message.fields.push_back(std::move(field));
  }
  return message;
}

std::string encode(const Field& message) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for (const Field& field : message.fields) {
    if (field.wire == Wire::varint) {
      writer.add_int64(field.tag, field.integer);
    } else if (field.wire == Wire::fixed32) {
      writer.add_fixed32(field.tag, static_cast<std::uint32_t>(field.integer));
    } else if (field.wire == Wire::fixed64) {
      writer.add_sfixed64(field.tag, field.integer);
    } else {
      writer.add_string(field.tag, field.kind == Kind::plain ? field.bytes : encode(field));
    }
  }
  return bytes;
}

void collect(Field& message, Kind kind, std::vector<Field*>& found) {
  if (message.kind == kind) found.push_back(&message);
  for (Field& field : message.fields) collect(field, kind, found);
}

/// Null if there is none.
Field* any_message(Field& root, Kind kind, Random& random) {
  std::vector<Field*> found;
  collect(root, kind, found);
  return found.empty() ? nullptr : any_of(found, random);
}

float awkward_real(Random& random) {
  constexpr float edges[] = {0.5F, -0.5F, 1e-30F, 1e30F, -1e30F, INFINITY, -INFINITY, NAN};
  return random() % 2 == 0 ? any_of(edges, random) : static_cast<float>(awkward_integer(random));
}

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A type that is neither f32 nor f64 takes the low bytes of `integer`.
std::string element_bytes(std::int64_t type, double real, std::int64_t integer) {
  const onnx::ElementType& element = onnx::element_type(type);
  if (type == onnx::f32_code) return bytes_of(static_cast<float>(real));
  if (element.dtype == DType::f64) return bytes_of(real);
  return bytes_of(integer).substr(0, std::max(element.bits / 8, 1));
}

std::string repeated(const std::string& pattern, std::int64_t type, const Shape& shape) {
  if (std::ranges::count(shape, 0) > 0) return "";
  std::int64_t bits = onnx::element_type(type).bits;
  for (const std::int64_t length : shape) bits *= length;
  std::string bytes((bits + 7) / 8, '\0');
  for (std::size_t at = 0; at < bytes.size() && !pattern.empty(); ++at) {
    bytes[at] = pattern[at % pattern.size()];
  }
  return bytes;
}

std::string raw_tensor(const std::string& name, std::int64_t type, const Shape& shape,
                       const std::string& pattern) {
  std::string bytes;
  for (const std::int64_t length : shape) bytes += varint(1, length);
  return bytes + varint(2, type) + text(8, name) + text(9, repeated(pattern, type, shape));
}

void mutate_shape(Shape& shape, Random& random) {
  const std::uint64_t choice = shape.empty() ? 0 : random() % 8;
  const auto length = static_cast<std::int64_t>(random() % 2 == 0 ? random() % 2 : random() % 6);
  if (choice == 0) {
    shape.insert(shape.begin() + random() % (shape.size() + 1), length);
  } else if (choice == 1) {
    shape.erase(shape.begin() + random() % shape.size());
  } else if (choice == 2) {
    shape.assign(random() % 9, 1);
  } else if (choice == 3) {
    // An empty tensor can claim any length, at no cost to its file.
    any_of(shape, random) = std::int64_t{1} << (31 + random() % 9);
    any_of(shape, random) = 0;
  } else {
    any_of(shape, random) = length;
  }
  if (std::ranges::count(shape, 0) > 0) return;
  for (std::int64_t& each : shape) each = each >> 31 != 0 ? 1 : each;
}

/// The data keeps fitting the shape and the type.
void mutate_tensor(Field& tensor, Random& random) {
  Shape shape;
  for (const Field& field : tensor.fields) {
    if (field.tag == 1) shape.push_back(field.integer);
  }
  std::int64_t type = tensor[2].integer;
  std::string data = repeated(tensor[9].bytes, type, shape);
  if (const std::uint64_t choice = random() % 8; choice == 0) {
    constexpr int types[] = {1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 16, 17, 21, 22};
    type = any_of(types, random);
    data = element_bytes(type, 1, 1);
  } else if (choice < 4 || data.empty()) {
    mutate_shape(shape, random);
  } else {
    const float real = awkward_real(random);
    const std::string element = element_bytes(type, real, awkward_integer(random));
    const std::size_t place = random() % (data.size() / element.size());
    data.replace(place * element.size(), element.size(), element);
    if (choice == 4) data = element;
  }
  tensor = parse(Kind::tensor, raw_tensor(tensor[8].bytes, type, shape, data), tensor.tag);
}

/// Drops, repeats or changes one of the fields that have these tags.
void mutate_field(Field& message, std::initializer_list<int> tags, Random& random) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < message.fields.size(); ++at) {
    if (std::ranges::count(tags, message.fields[at].tag) > 0) places.push_back(at);
  }
  if (places.empty()) return;
  const auto field = message.fields.begin() + any_of(places, random);
  if (const std::uint64_t choice = random() % 8; choice == 0 || field->kind != Kind::plain) {
    message.fields.erase(field);
  } else if (choice == 1) {
    message.fields.insert(field, Field(*field));
  } else if (field->wire == Wire::varint) {
    field->integer = awkward_integer(random);
  } else if (field->wire == Wire::fixed32) {
    field->integer = std::bit_cast<std::uint32_t>(awkward_real(random));
  } else {
    field->bytes = choice == 2 ? "" : message.fields[any_of(places, random)].bytes;
  }
}

void borrow_attribute(Field& node, Field relative, Random& random) {
  Field* attribute = any_message(relative, Kind::attribute, random);
  if (attribute == nullptr) return;
  std::erase_if(node.fields, [&](Field field) {
    return field.kind == Kind::attribute && field[1].bytes == (*attribute)[1].bytes;
  });
  node.fields.push_back(*attribute);
}

Array array_of(const std::string& tensor, const std::string& name) {
  const std::string graph = text(5, tensor) + text(12, text(1, name));
  const Array weight = load_model(text(7, graph) + text(8, varint(2, 21))).run({}).at(0);
  return Array::from_bytes(weight.bytes(), weight.shape(), weight.dtype());
}

}  // namespace

std::string tensor_bytes(const std::string& name, int type, const Shape& shape,
                         const std::vector<double>& values) {
  std::string pattern;
  for (const double value : values) pattern += element_bytes(type, value, std::llround(value));
  return raw_tensor(name, type, shape, pattern);
}

std::string mutated_model(const std::string& model, const std::string& relative, Random& random) {
  constexpr Kind targets[] = {Kind::tensor, Kind::tensor,    Kind::tensor,    Kind::tensor,
                              Kind::tensor, Kind::attribute, Kind::attribute, Kind::attribute,
                              Kind::node,   Kind::node,      Kind::opset,     Kind::graph};
  Field root = parse(Kind::model, model);
  for (std::uint64_t changes = 1 + random() % 3; changes > 0;) {
    Field* message = any_message(root, any_of(targets, random), random);
    if (message == nullptr) continue;
    --changes;
    if (message->kind == Kind::tensor) {
      mutate_tensor(*message, random);
    } else if (message->kind == Kind::attribute) {
      mutate_field(*message, {2, 3, 4, 7, 8, 9}, random);
    } else if (message->kind == Kind::opset) {
      (*message)[2].integer = static_cast<std::int64_t>(random() % 28);
    } else if (message->kind == Kind::graph) {
      mutate_field(*message, {1, 11, 12}, random);
    } else if (random() % 2 == 0) {
      mutate_field(*message, {1, 2, 5}, random);
    } else {
      borrow_attribute(*message, parse(Kind::model, relative), random);
    }
  }
  return encode(root);
}

std::string with_initializers(const std::string& model, const std::vector<std::string>& tensors) {
  Field root = parse(Kind::model, model);
  auto next = tensors.begin();
  for (Field& field : root[7].fields) {
    if (field.tag != 11 || next == tensors.end()) continue;
    Field port = parse(Kind::plain, field.bytes);
    const std::string& given = *next++;
    if (parse(Kind::plain, port[2].bytes)[1].bytes.empty()) continue;  // not a tensor
    field = parse(Kind::tensor, given, 5);
    field[8].bytes = port[1].bytes;
  }
  return encode(root);
}

std::string first_operator(const std::string& model) {
  return parse(Kind::model, model)[7][1][4].bytes;
}

void run_model(const std::string& model, std::uint64_t as_inputs) {
  std::map<std::string, onnx::PortValue> inputs;
  Field root;
  if (as_inputs != 0) root = parse(Kind::model, model);
  for (Field& field : root[7].fields) {
    if (field.kind != Kind::tensor) continue;
    as_inputs = std::rotr(as_inputs, 1);
    if (as_inputs % 2 == 0) continue;
    const std::string name = field[8].bytes;
    inputs.emplace(name, array_of(encode(field), name));
    field = {.tag = 11, .bytes = text(1, name) + text(2, text(1, varint(1, field[2].integer)))};
  }
  const onnx::Model loaded = load_model(as_inputs != 0 ? encode(root) : model);
  for (const onnx::Port& port : loaded.inputs()) {
    const Array item = zeros({3}, port.dtype);
    inputs.emplace(port.name, port.is_sequence ? onnx::PortValue(onnx::Sequence(2, item)) : item);
  }
  for (const auto& [name, value] : loaded.run_values(inputs)) {
    if (const auto* array = std::get_if<Array>(&value)) std::ignore = array->bytes();
  }
}

}  // namespace shoal::test
