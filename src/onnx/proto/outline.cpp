#include "onnx/proto/outline.h"

#include <algorithm>
#include <array>
#include <protozero/pbf_writer.hpp>
#include <protozero/varint.hpp>

#include "base/error.h"

namespace shoal::onnx {
namespace {

enum class MessageKind : std::uint8_t { model, function, graph, node, attribute, tensor };

struct Nesting {
  MessageKind outer;
  std::uint64_t field;
  MessageKind inner;
};

constexpr protozero::pbf_tag_type graph_field = 7;
constexpr protozero::pbf_tag_type node_field = 1;

/// The fields of onnx.proto that lead to dense tensors.
constexpr auto nestings = std::to_array<Nesting>({
    {MessageKind::model, graph_field, MessageKind::graph},
    {MessageKind::model, 25, MessageKind::function},
    {MessageKind::function, 7, MessageKind::node},
    {MessageKind::graph, node_field, MessageKind::node},
    {MessageKind::graph, 5, MessageKind::tensor},
    {MessageKind::node, 5, MessageKind::attribute},
    {MessageKind::attribute, 5, MessageKind::tensor},
    {MessageKind::attribute, 6, MessageKind::graph},
});

/// TensorProto's float_data, int32_data, int64_data, raw_data, double_data and uint64_data.
constexpr auto data_fields = std::to_array<std::uint64_t>({4, 5, 7, 9, 10, 11});
constexpr protozero::pbf_tag_type external_data_field = 13;

/// A message of up to this size is copied whole.
constexpr std::uint64_t small_message_bytes = 2048;
/// Past the parser's own limit on nested graphs.
constexpr int deepest_message = 128;

class OutlineReader {
 public:
  OutlineReader(ReadAt read, std::uint64_t read_ahead)
      : read_(std::move(read)), read_ahead_(read_ahead) {}

  std::string outline(MessageKind kind, std::uint64_t at, std::uint64_t end, int depth) {
    if (kind == MessageKind::tensor) return tensor_outline(at, end);
    std::string out;
    while (at < end) {
      const std::optional<Field> field = field_at(at, end);
      if (!field) return out.append(bytes(at, std::min(end, at + longest_header)));
      const auto* nesting = std::ranges::find_if(nestings, [&](const Nesting& each) {
        return each.outer == kind && each.field == field->number;
      });
      if (nesting != nestings.end() && field->is_large() && depth < deepest_message) {
        protozero::pbf_writer(out).add_message(
            field->number, outline(nesting->inner, field->payload, field->end, depth + 1));
      } else {
        out += bytes(at, field->end);
      }
      at = field->end;
    }
    return out;
  }

  /// Writers put a graph's nodes first, and the model's opsets and functions after the graph.
  std::string skeleton(MessageKind kind, std::uint64_t at, std::uint64_t end) {
    constexpr int most_reads = 12;
    const bool is_graph = kind == MessageKind::graph;
    std::string out;
    while (at < end && !(is_graph && reads_ >= most_reads)) {
      const std::optional<Field> field = field_at(at, end);
      if (!field) fail("the file is damaged");
      if (is_graph && field->number != node_field) break;
      if (!is_graph && field->number == graph_field) {
        protozero::pbf_writer(out).add_message(
            graph_field, skeleton(MessageKind::graph, field->payload, field->end));
      } else if (!is_graph || field->end - at <= read_ahead_) {
        out += bytes(at, field->end);
      }
      at = field->end;
    }
    return out;
  }

 private:
  static constexpr std::uint64_t longest_header = 2 * std::uint64_t{protozero::max_varint_length};

  /// Positions are in the file.
  struct Field {
    std::uint64_t number;
    std::uint64_t start;
    std::uint64_t payload;
    std::uint64_t end;

    [[nodiscard]] bool is_large() const { return end - payload > small_message_bytes; }
  };

  /// Valid until the next call.
  std::string_view bytes(std::uint64_t start, std::uint64_t end) {
    if (start < buffer_start_ || end > buffer_start_ + buffer_.size()) {
      buffer_ = read_(start, end - start + read_ahead_);
      buffer_start_ = start;
      ++reads_;
      if (buffer_.size() < end - start) fail("the file is cut off");
    }
    return std::string_view(buffer_).substr(start - buffer_start_, end - start);
  }

  /// Nothing, if it is not a field that ends by `end`.
  std::optional<Field> field_at(std::uint64_t start, std::uint64_t end) try {
    using enum protozero::pbf_wire_type;
    const std::string_view header = bytes(start, std::min(end, start + longest_header));
    const char* next = header.data();
    const auto take = [&] { return protozero::decode_varint(&next, header.end()); };
    const std::uint64_t tag = take();
    std::uint64_t length = 0;
    switch (static_cast<protozero::pbf_wire_type>(tag & 7U)) {
      case varint:
        take();
        break;
      case length_delimited:
        length = take();
        break;
      case fixed32:
        length = 4;
        break;
      case fixed64:
        length = 8;
        break;
      default:
        return std::nullopt;
    }
    const std::uint64_t payload = start + (next - header.data());
    if (tag >> 3U == 0 || length > end - payload) return std::nullopt;
    return Field{tag >> 3U, start, payload, payload + length};
  } catch (const protozero::exception&) {
    return std::nullopt;
  }

  /// Data that is not all in one field stays where it is.
  std::string tensor_outline(std::uint64_t start, std::uint64_t end) {
    std::optional<Field> data;
    for (std::uint64_t at = start; at < end;) {
      const std::optional<Field> field = field_at(at, end);
      const bool is_data = field && std::ranges::count(data_fields, field->number) > 0;
      if (!field || (is_data && data)) return read_(start, end - start);
      if (is_data) data = field;
      at = field->end;
    }
    if (!data || !data->is_large()) return read_(start, end - start);

    std::string out(bytes(start, data->start));
    out += bytes(data->end, end);
    protozero::pbf_writer tensor(out);
    tensor.add_bytes(data->number, "");
    for (const auto& [key, value] : {std::pair(outline_offset_key, data->payload),
                                     std::pair(outline_length_key, data->end - data->payload)}) {
      protozero::pbf_writer entry(tensor, external_data_field);
      entry.add_string(1, key.data(), key.size());
      entry.add_string(2, std::to_string(value));
    }
    return out;
  }

  ReadAt read_;
  std::uint64_t read_ahead_;
  int reads_ = 0;
  std::string buffer_;
  std::uint64_t buffer_start_ = 0;
};

}  // namespace

std::string read_outline(const ByteSource& file) {
  const auto read = [&](std::uint64_t offset, std::uint64_t count) {
    return file.read(offset, count);
  };
  return OutlineReader(read, 4096).outline(MessageKind::model, 0, file.size(), 0);
}

std::string read_skeleton(std::uint64_t size, const ReadAt& read) {
  return OutlineReader(read, 1 << 18).skeleton(MessageKind::model, 0, size);
}

}  // namespace shoal::onnx
